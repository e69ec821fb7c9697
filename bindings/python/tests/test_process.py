"""The package in its process: imports, threads, signals, forks and the libraries that it loads."""

import multiprocessing
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata, resources

import lissom
import numpy as np
import pytest

from tests.terminal import check_interrupt


def curve_of(x, y):
    return lissom.Smoother(threads=2).fit(x, y).predict(x)


def test_importing_is_light(script):
    loaded = script("import lissom, sys; print(*sys.modules)").split()
    assert not {"sklearn", "scipy", "matplotlib", "pandas", "polars", "dask"} & set(loaded)


def test_the_wheel_needs_no_system_library(script, command):
    maps = script("import lissom; print(open('/proc/self/maps').read())").split()
    wanted = ("openblas", "gsl", "jansson", "gfortran")
    used = {path for path in maps if any(name in path for name in wanted)}
    assert any("lissom.libs" in path for path in used)
    assert all(".libs/" in path for path in used)
    assert not any("libmvec-" in path for path in maps)
    assert lissom.__version__ == metadata.version("lissom") == command("--version").split()[1]
    assert resources.files("lissom").joinpath("py.typed").is_file()


def test_another_thread_runs_during_a_long_fit_and_interrupts_it(sample):
    """The last fit has to wait for the first, which takes very long unless it is stopped."""
    x = np.random.default_rng(3).uniform(size=(1500, 6))
    model = lissom.Smoother(tune="cv", folds=1500, search="csa", robust="huber")
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        model.fit(x, np.sin(9 * x).sum(axis=1))
    signal.signal(signal.SIGINT, previous)
    timer.join()
    assert np.isfinite(curve_of(*sample)).all()


def test_a_terminal_shows_a_bar_that_ctrl_c_erases():
    code = (
        "import lissom, numpy as np; x = np.random.default_rng(3).uniform(size=(1500, 6)); "
        "lissom.Smoother(tune='cv', folds=1500, search='csa', robust='huber').fit(x, x.sum(1) % 1)"
    )
    assert check_interrupt([sys.executable, "-c", code]).endswith("KeyboardInterrupt")


def test_a_fit_runs_no_python_code_while_it_works(sample):
    """Each callback would have to wait for the GIL, for as long as other threads hold it."""

    def count_calls(model):
        events = []
        sys.setprofile(lambda frame, event, _: events.append(event))
        model.fit(*sample)
        sys.setprofile(None)
        return events.count("call")

    short, long = lissom.Smoother(bandwidth=1, gamma=1), lissom.Smoother(tune="cv", search="csa")
    with ThreadPoolExecutor(1) as pool:
        in_short, in_long = pool.map(count_calls, (short, long))
    assert in_long <= in_short


def test_a_fit_while_the_interpreter_shuts_down(script):
    fit = "lambda: print(model.fit(range(9), range(9)).summary()['rows'])"
    code = f"import atexit, lissom; model = lissom.Smoother(); atexit.register({fit})"
    assert script(code) == "9\n"


def test_threads_fit_at_once(sample):
    with ThreadPoolExecutor(3) as pool:
        for curve in [pool.submit(curve_of, *sample) for _ in range(3)]:
            np.testing.assert_equal(curve.result(), curve_of(*sample))


def test_a_forked_child_fits(sample):
    expected = curve_of(*sample)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_equal(pool.apply_async(curve_of, sample).get(timeout=60), expected)
