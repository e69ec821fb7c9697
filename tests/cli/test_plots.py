"""Plots. What a picture shows is read from its SVG form."""

import json
import math
import os
import pty
import random
import re
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def draw(lissom):
    def run(*words):
        lissom(*words, "--plot", "plot.svg")
        return ElementTree.parse("plot.svg").getroot()

    return run


def texts(picture):
    return ["".join(text.itertext()).strip() for text in picture.iter(f"{SVG}text")]


def dot_heights(picture):
    """From the top down, without the sample in the key."""
    places = [use.get("transform", "") for use in picture.iter(f"{SVG}use")]
    heights = [float(place.split(",")[1].split(")")[0]) for place in places if "translate" in place]
    return sorted(heights)[:-1]


@pytest.mark.parametrize(
    ("name", "start"), [("a.png", b"\x89PNG"), ("a.PDF", b"%PDF"), ("`a' b.svg", b"<?xml")]
)
def test_the_extension_sets_the_format(lissom, data, name, start):
    assert lissom("fit", data, "--plot", name).stderr == ""
    assert Path(name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("options", "bands"),
    [
        ("", ["95% simultaneous band"]),
        ("--interval pointwise --level 0.995", ["99.5% pointwise band"]),
        ("--interval none", []),
    ],
)
def test_the_key_names_the_band(draw, data, options, bands):
    shown = texts(draw("fit", data, *options.split()))
    assert [text for text in shown if text.endswith(" band")] == bands


def test_names_subtitle_and_truth(draw, write_table, sample):
    picture = draw("fit", write_table(sample), "-x", "x", "-y", "y", "--truth", "truth")
    assert {"x", "y", "data", "fit", "true curve"} < set(texts(picture))
    assert any("degrees of freedom" in text for text in texts(picture))
    assert len(dot_heights(picture)) == 60


def test_the_subtitle_of_a_single_fit_gives_its_bandwidth(draw, data):
    assert any("bandwidth" in text for text in texts(draw("fit", data, "--smoother", "lssvm")))


def test_dropped_rows_are_not_drawn(draw, write_table, sample):
    sample["y"][:2], sample["w"][1] = ["NA", 1000], 0
    picture = draw("fit", write_table(sample), "-x", "x", "-y", "y", "-w", "w")
    assert len(dot_heights(picture)) == 58
    assert "1000" not in texts(picture)


@pytest.mark.parametrize(
    "name",
    [
        "`touch ran`",
        "a_b^2 @c {/d} ~e",
        'it\'s "1" \\n #2; 5%',
        "a < b & c",
        "&#x41;",
        "µm °C",
        "one\ntwo",
    ],
)
def test_a_name_appears_as_written(draw, write_table, sample, name):
    table = write_table({name: sample["x"], f"{name}.": sample["y"]})
    assert {*name.split("\n"), *f"{name}.".split("\n")} < set(texts(draw("fit", table)))
    assert sorted(path.name for path in Path().iterdir()) == ["data.csv", "plot.svg"]


@pytest.mark.parametrize(
    ("origin", "span", "label"),
    [
        (0.7072, 0.0002, "0.70730"),
        (1.7e9, 2e8, "1.80e9"),
        (1.8e9, 100, "1800000040"),
        (0, 1e-15, "0.4e-15"),
    ],
)
def test_ticks_are_readable(draw, write_table, sample, origin, span, label):
    x = [origin + span * i / 59 for i in range(60)]
    assert label in texts(draw("fit", write_table({"x": x, "y": sample["y"]})))


def test_a_constant_response_is_drawn(draw, write_table, sample):
    picture = draw("fit", write_table({"x": sample["x"], "y": [7] * 60}))
    assert "7.0" in texts(picture)
    assert len(set(dot_heights(picture))) == 1


def test_a_band_that_flares_leaves_the_data_half_the_height(draw, write_table, sample):
    table = write_table({"x": [x + 5 * (x > 0.5) for x in sample["x"]], "y": sample["y"]})
    options = ["--bandwidth", "0.3", "--gamma", "1e6"]
    flared = dot_heights(draw("fit", table, *options))
    bare = dot_heights(draw("fit", table, "--kernel", "linear", "--interval", "none"))
    assert flared[-1] - flared[0] > 0.5 * (bare[-1] - bare[0])


def test_thinning_keeps_a_lone_extreme(draw, write_table):
    noise = random.Random(3)
    x = [noise.random() for _ in range(50_000)]
    y = [math.sin(5 * value) + noise.gauss(0, 0.1) for value in x]
    y[777] = 9
    table = write_table({"x": x, "y": y})
    assert "set aside, off the scale" in texts(draw("fit", table))
    heights = dot_heights(draw("fit", table, "--robust", "none"))
    assert 1000 < len(heights) < 10_000
    assert heights[1] - heights[0] > 2 * (heights[-1] - heights[1])


def test_the_plot_has_its_own_grid(draw, data, write_table):
    plain = ElementTree.tostring(draw("fit", data))
    at = write_table({"x": [0.5, 0.6]}, "at.csv")
    assert ElementTree.tostring(draw("fit", data, "--at", at, "--curve", "c.csv")) == plain
    assert ElementTree.tostring(draw("fit", data, "--grid", "3")) == plain


def test_several_inputs_get_a_slice_each(draw, write_table, sample):
    fitted = draw("fit", write_table(sample), "-x", "x,z,w", "-y", "y", "--save", "model.json")
    assert {"x", "z", "Each slice holds the other inputs at their medians"} < set(texts(fitted))
    assert len(dot_heights(fitted)) == 3 * 60
    saved = draw("predict", "model.json")
    assert {"x", "z", "Each slice holds the other inputs at their means"} < set(texts(saved))
    assert "data" not in texts(saved)
    assert dot_heights(saved) == []


def strokes(picture, colour, dashed=False):
    """The unbroken runs of the lines of one colour, each a list of (x, y)."""
    stroke = "rgb({:3},{:4},{:4})".format(*bytes.fromhex(colour))
    paths = [
        path.get("d")
        for path in picture.iter(f"{SVG}path")
        if path.get("stroke") == stroke and ("stroke-dasharray" in path.attrib) == dashed
    ]
    runs = [re.findall(r"([\d.]+),([\d.]+)", run) for run in " ".join(paths).split("M")]
    return [[(float(x), float(y)) for x, y in run] for run in runs if len(run) > 1]


def test_a_slope_has_a_zero_line_and_no_data(draw, data):
    picture = draw("fit", data, "--deriv", "1")
    assert {"slope of y along x", "slope"} < set(texts(picture))
    assert "data" not in texts(picture)
    assert dot_heights(picture) == []
    (zero,) = strokes(picture, "555555", dashed=True)
    slope = [y for run in strokes(picture, "0b4a8f") if len(run) > 2 for _, y in run]
    assert len({y for _, y in zero}) == 1
    assert min(slope) < zero[0][1] < max(slope)


def test_a_curve_keeps_the_points_that_shape_it(draw, data, read_table):
    picture = draw("fit", data, "--grid", "1000", "--curve", "curve.csv")
    across, down = np.array(max(strokes(picture, "0b4a8f"), key=len)).T
    x, fit = (read_table("curve.csv")[name] for name in ("x", "fit"))
    drawn = np.interp(np.linspace(across[0], across[-1], len(x)), across, down)
    assert len(across) < 300
    assert drawn == pytest.approx(np.polyval(np.polyfit(fit, drawn, 1), fit), abs=0.1)


def test_the_key_names_a_prediction_interval(draw, data):
    assert "95% prediction interval" in texts(draw("fit", data, "--interval", "prediction"))


WINDOW = ("--smoother", "nadaraya-watson", "--kernel", "epanechnikov", "--bandwidth", "0.3")


def test_an_unsupported_stretch_is_a_gap(draw, write_table, sample):
    table = write_table({"x": [x + 5 * (x > 0.5) for x in sample["x"]], "y": sample["y"]})
    runs = [run for run in strokes(draw("fit", table, *WINDOW), "0b4a8f") if len(run) > 2]
    drawn = sum(run[-1][0] - run[0][0] for run in runs)
    assert 0.1 < drawn / (runs[-1][-1][0] - runs[0][0][0]) < 0.5


@pytest.fixture
def plane(write_table):
    """The call that fits y = a + 3 b, with or without rows where a and b are both above 0.5."""

    def write(rows=400, hole=False):
        noise = random.Random(2)
        points = [(noise.random(), noise.random()) for _ in range(rows)]
        a, b = zip(*(point for point in points if not hole or min(point) < 0.5), strict=True)
        y = [u + 3 * v + noise.gauss(0, 0.05) for u, v in zip(a, b, strict=True)]
        return "fit", write_table({"a": a, "b": b, "y": y}), "-y", "y"

    return write


def test_two_inputs_get_contours_that_follow_the_fit(draw, plane):
    picture = draw(*plane(), "--kernel", "linear", "--interval", "none")
    assert {"a", "b", "y", "data"} < set(texts(picture))
    # Each is a line a + 3 b = level, in a panel that is about 405 points by 280.
    long = [run for run in strokes(picture, "2a2f38") if abs(run[-1][0] - run[0][0]) > 3]
    slopes = [(run[-1][1] - run[0][1]) / (run[-1][0] - run[0][0]) for run in long]
    assert len(slopes) >= 7
    assert slopes == pytest.approx([280 / 405 / 3] * len(slopes), abs=0.025)


def test_a_bowl_gets_whole_rings(draw, write_table):
    a, b = np.random.default_rng(5).uniform(-1, 1, (2, 2000))
    y = a**2 + b**2 + np.random.default_rng(6).normal(0, 0.01, a.size)
    call = ("fit", write_table({"a": a, "b": b, "y": y}), "-y", "y", "--interval", "none")
    points = np.concatenate(strokes(draw(*call), "2a2f38"))
    low, high = points.min(axis=0), points.max(axis=0)
    across, down = ((2 * points - low - high) / (high - low)).T
    level = across**2 + down**2
    assert level == pytest.approx(np.round(2 * level) / 2, abs=0.02)
    # The inner ring is whole, but for the gap at its label.
    angles = np.sort(np.arctan2(down, across)[np.abs(level - 0.5) < 0.1])
    assert np.diff(angles, append=angles[0] + 2 * np.pi).max() < 0.4


@pytest.mark.parametrize("style", ["contour", "surface"])
def test_two_inputs_show_the_band_in_every_format(lissom, draw, plane, style):
    name = "half-width of 95% simultaneous band"
    assert name in texts(draw(*plane(), "--style", style, "--save", "model.json"))
    assert name in lissom("predict", "model.json", "--style", style, "--plot", "-").stdout
    for file, start in ("a.png", b"\x89PNG"), ("a.pdf", b"%PDF"):
        lissom("predict", "model.json", "--style", style, "--deriv", "1", "--plot", file)
        assert Path(file).read_bytes().startswith(start)


@pytest.mark.parametrize("options", [(), WINDOW], ids=["far", "unsupported"])
def test_a_surface_is_masked_without_data(draw, plane, options):
    def facets(hole):
        picture = draw(*plane(hole=hole), *options, "--style", "surface")
        return sum("fill-opacity" in shape.attrib for shape in picture.iter(f"{SVG}polygon"))

    assert 0.7 < facets(hole=True) / facets(hole=False) < 0.9


def test_a_map_says_what_it_fades_and_thins(draw, plane):
    full, holed = texts(draw(*plane(6000))), texts(draw(*plane(hole=True), *WINDOW))
    assert "Faded where there are no data" in set(holed) - set(full)
    assert any(re.fullmatch(r"data \((99\d|1000) of 6000 rows\)", text) for text in full)


def test_two_inputs_with_a_truth_get_slices(draw, write_table, sample):
    picture = draw("fit", write_table(sample), "-x", "x,z", "-y", "y", "--truth", "truth")
    assert "true values" in texts(picture)


@pytest.mark.parametrize(("inputs", "style"), [("x", "contour"), ("x,z,w", "surface")])
def test_a_style_needs_two_inputs(lissom, write_table, sample, inputs, style):
    call = ("fit", write_table(sample), "-x", inputs, "-y", "y", "--style", style, "--plot", "-")
    assert f"--style {style} needs two inputs" in lissom(*call, status=2).stderr


def test_a_text_plot_keeps_out_of_what_a_program_reads(lissom, data):
    assert "*** fit" in lissom("fit", data, "--plot", "-").stdout
    done = lissom("fit", data, "--plot", "-", "--json")
    assert json.loads(done.stdout)["rows"] == 60
    assert "*** fit" in done.stderr


@pytest.fixture
def on_terminal(lissom):
    """Runs the command with a terminal as its standard output; returns that and its messages."""

    def run(*words, **settings):
        screen, device = pty.openpty()
        done = lissom(*words, stdout=device, **settings)
        os.write(device, b"\0")
        shown = b""
        while not shown.endswith(b"\0"):
            shown += os.read(screen, 4096)
        os.close(device)
        os.close(screen)
        return shown.decode(), done.stderr

    return run


def test_only_a_terminal_with_no_output_option_gets_a_plot_unasked(lissom, on_terminal, data):
    assert "*** fit" in on_terminal("fit", data)[0]
    assert "*** fit" not in on_terminal("fit", data, "--curve", "curve.csv")[0]
    assert "*** fit" not in lissom("fit", data).stdout


def test_without_gnuplot_only_a_plot_that_is_asked_for_fails(lissom, on_terminal, data, tmp_path):
    bare = os.environ | {"PATH": str(tmp_path)}
    shown, hint = on_terminal("fit", data, env=bare)
    assert "60" in shown
    assert "gnuplot" in hint
    assert "gnuplot" in lissom("fit", data, "--plot", "a.png", env=bare, status=1).stderr


@pytest.mark.parametrize(
    ("script", "cause"),
    [("echo half; echo ' out of ink' >&2; exit 1", "out of ink"), ("exit 0", "no picture")],
)
def test_a_failed_gnuplot_leaves_no_file(lissom, data, tmp_path, script, cause):
    Path("gnuplot").write_text(f"#!/bin/sh\n{script}\n")
    Path("gnuplot").chmod(0o755)
    broken = os.environ | {"PATH": str(tmp_path)}
    done = lissom("fit", data, "--plot", "a.png", "--curve", "c.csv", env=broken, status=1)
    assert cause in done.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["data.csv", "gnuplot"]


def comes_true(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def has_ended(process):
    try:
        return ") Z " in Path(f"/proc/{process}/stat").read_text()
    except OSError:
        return True


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, None], ids=["int", "term", "bad"])
def test_gnuplot_starts_before_the_table_and_ends_with_the_command(command, tmp_path, stop):
    Path("gnuplot").write_text("#!/bin/sh\nsleep 60 &\necho $$ $! > new\nmv new started\nwait\n")
    Path("gnuplot").chmod(0o755)
    with subprocess.Popen(
        [command, "fit", "-", "--plot", "a.png"],
        stdin=subprocess.PIPE,
        env=os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as running:
        assert comes_true(Path("started").exists)
        if stop:
            running.send_signal(stop)
        running.communicate(timeout=20)
    assert running.returncode == (-stop if stop else 1)
    assert comes_true(lambda: all(map(has_ended, Path("started").read_text().split())))
    assert sorted(path.name for path in Path().iterdir()) == ["gnuplot", "started"]
