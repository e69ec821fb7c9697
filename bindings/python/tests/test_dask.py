"""Dask collections, against the same rows in memory."""

import datetime as dt
import os
import signal
import threading
import time

import dask
import dask.array as da
import dask.dataframe as dd
import lissom
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from sklearn.metrics import r2_score

QUICK = {"bandwidth": 0.3, "gamma": 10, "variance": "constant", "correlation": "none"}


def simulate(noise="plain", rows=20000):
    random = np.random.default_rng(4)
    x, errors = np.sort(random.uniform(size=rows)), random.normal(size=rows)
    if noise == "varying":
        errors *= 0.2 + 2 * x
    elif noise == "robust":
        errors[random.uniform(size=rows) < 0.03] += 30
    elif noise == "serial":
        errors = np.convolve(errors, 0.7 ** np.arange(40))[:rows]
    return x, np.sin(6 * x) + 0.3 * errors


def assert_agree(spread, local):
    found, expected = spread.band(grid=40), local.band(grid=40)
    assert list(found) == list(expected)
    assert np.max(np.abs(found["fit"] - expected["fit"]) / expected["se"]) < 0.01
    np.testing.assert_allclose(found["se"], expected["se"], rtol=0.01)
    found, expected = spread.summary(), local.summary()
    assert (found["rows"], found["dropped"]) == (expected["rows"], expected["dropped"])
    for key in ("variance", "correlation", "robust"):
        assert found["noise"][key] == expected["noise"][key]


@pytest.fixture(autouse=True)
def one_thread():
    with dask.config.set(scheduler="sync"):
        yield


@pytest.fixture(scope="module")
def client():
    settings = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **settings) as cluster,
        Client(cluster, set_as_default=False) as own,
    ):
        yield own


@pytest.fixture
def cluster(client, one_thread):
    with dask.config.set(scheduler=client):
        yield client


@pytest.mark.parametrize(
    ("noise", "key", "usual"),
    [
        ("plain", None, None),
        ("varying", "variance", "constant"),
        ("robust", "robust", "none"),
        ("serial", "correlation", "none"),
    ],
)
def test_a_cluster_gives_the_fit_in_memory(cluster, noise, key, usual):
    x, y = simulate(noise)
    spread = lissom.Smoother().fit(*cluster.persist([da.from_array(v, 7000) for v in (x, y)]))
    assert_agree(spread, lissom.Smoother().fit(x, y))
    assert key is None or spread.summary()["noise"][key] != usual


def test_a_worker_lost_in_mid_fit_changes_no_bit(cluster, tmp_path):
    x, y = simulate()
    visits, lost = tmp_path / "visits", tmp_path / "lost"

    def die_in_the_third_round(block, block_id=None):
        if block_id == (1,):
            with visits.open("a") as file:
                file.write(".")
            if len(visits.read_text()) == 3:
                lost.write_text(str(os.getpid()))
                os.kill(os.getpid(), signal.SIGKILL)
        return block

    X, Y = da.from_array(x, 5000), da.from_array(y, 5000)
    found = lissom.Smoother(**QUICK).fit(X, Y.map_blocks(die_in_the_third_round, meta=y[:0]))
    assert int(lost.read_text()) != os.getpid()
    with dask.config.set(scheduler="threads"):
        np.testing.assert_equal(found.band(), lissom.Smoother(**QUICK).fit(X, Y).band())
    assert_agree(found, lissom.Smoother(**QUICK).fit(x, y))


def test_an_interrupt_cancels_the_round(cluster, tmp_path):
    x, y = simulate(rows=400)

    def dawdle(block, block_id=None):
        (tmp_path / str(block_id[0])).touch()
        time.sleep(0.3 if block_id[0] else 0)
        return block

    def interrupt_in_the_round():
        while len(list(tmp_path.iterdir())) < 2:
            time.sleep(0.01)
        signal.raise_signal(signal.SIGINT)

    slow = da.from_array(y, 4).map_blocks(dawdle, meta=y[:0])
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Thread(target=interrupt_in_the_round, daemon=True).start()
        lissom.Smoother().fit(da.from_array(x, 4), slow)
    signal.signal(signal.SIGINT, previous)
    while any(cluster.processing().values()):
        time.sleep(0.05)
    assert len(list(tmp_path.iterdir())) < 50


def test_errors_name_the_row_of_the_whole(cluster):
    x, y = simulate(rows=300)
    y[234] = np.inf
    with pytest.raises(ValueError, match=r"row 235, column 'y'.*infinite"):
        lissom.Smoother().fit(da.from_array(x, 100), da.from_array(y, 70))
    text = x.astype(object)
    text[123] = "oops"
    with pytest.raises(ValueError, match="row 124, X: 'oops' is text"):
        lissom.Smoother().fit(da.from_array(text, 100), x)


def test_a_cluster_predicts_and_scores(cluster):
    x, y = simulate(rows=300)
    model = lissom.Smoother(**QUICK).fit(x, y)
    X = da.from_array(x, 100)
    np.testing.assert_allclose(model.predict(X).compute(), model.predict(x))
    expected = r2_score(y, model.predict(x), sample_weight=x)
    assert model.score(X, da.from_array(y, 70), x) == pytest.approx(expected)


@pytest.mark.parametrize("options", [QUICK, {"additive": True}])
def test_arrays_are_lined_up_however_they_are_cut(options):
    random = np.random.default_rng(5)
    X, w = random.uniform(size=(3000, 2)), random.uniform(0.5, 2, 3000)
    y = np.sin(4 * X[:, 0]) + X[:, 1] + random.normal(size=3000) / w**0.5
    y[::50] = np.nan
    keep = X[:, 0] > 0.1
    unknown = da.from_array(X, (150, 1))[da.from_array(keep, 150)]
    uneven = da.from_array(y[keep], ((0, 1000, 0, 7, keep.sum() - 1007, 0),))
    spread = lissom.Smoother(**options).fit(unknown, uneven, list(w[keep]))
    assert_agree(spread, lissom.Smoother(**options).fit(X[keep], y[keep], w[keep]))


@pytest.mark.parametrize("zone", [None, "Europe/Paris"])
def test_frames_with_dates_gaps_and_empty_partitions(zone):
    x, y = simulate(rows=3000)
    days = pd.Timestamp("2024-01-01", tz=zone) + pd.to_timedelta(np.round(9000 * x), unit="h")
    table = pd.DataFrame({"day": days, "level": pd.array(y, dtype="Float64"), "x": x, "w": 1 + x})
    table.loc[::40, "level"], table.loc[::70, "day"] = pd.NA, pd.NaT
    frame = dd.from_pandas(table, npartitions=6)
    frame, table = frame[frame["x"] > 0.3], table[table["x"] > 0.3]
    weights = frame["w"].repartition(npartitions=2)
    spread = lissom.Smoother().fit(frame[["day"]], frame["level"], weights)
    assert_agree(spread, lissom.Smoother().fit(table[["day"]], table["level"], table["w"]))
    assert list(spread.feature_names_in_) == ["day"]
    expected = pd.Series(spread.predict(table), table.index, name="fit")
    pd.testing.assert_series_equal(spread.predict(frame).compute(), expected)


def test_dates_as_objects_may_be_missing_from_the_first_partition():
    days = np.array([None] * 50 + [dt.date(2024, 1, 1) + dt.timedelta(k) for k in range(150)])
    y = simulate(rows=200)[1]
    spread = lissom.Smoother().fit({"day": da.from_array(days, 50)}, y)
    assert_agree(spread, lissom.Smoother().fit({"day": days}, y))
    days[150:] = 1.0
    with pytest.raises(ValueError, match="column 'day' mixes"):
        lissom.Smoother().fit({"day": da.from_array(days, 50)}, y)


def test_a_partition_is_read_once_a_round_and_not_by_predict():
    x, y = simulate(rows=300)
    table, reads, rounds = pd.DataFrame({"x": x, "y": y}), [], []

    def read(first):
        reads.append(first)
        return table[first : first + 100]

    def scheduler(graph, keys, **settings):
        rounds.append(keys)
        return dask.get(graph, keys, **settings)

    frame = dd.from_map(read, [0, 100, 200], meta=table[:0])
    with dask.config.set(scheduler=scheduler):
        model = lissom.Smoother(**QUICK).fit(frame[["x"]], frame["y"])
    assert reads.count(0) == len(rounds)
    reads.clear()
    lazy = model.predict(frame)
    model.fit(x, -y)
    assert not reads
    assert np.corrcoef(lazy.compute(), y)[0, 1] > 0.8


def test_what_cannot_be_done_is_refused():
    x, y = simulate(rows=300)
    X, Y = da.from_array(x, 100), da.from_array(y, 100)
    sizes = iter(range(99, 0, -1))
    changing = X.map_blocks(lambda block: block[: next(sizes)], chunks=((np.nan,) * 3,), meta=x[:0])
    for arguments, cause in [
        ((X, Y[1:]), "inconsistent numbers of samples"),
        ((X, None), "requires y"),
        ((X[:0], Y[:0]), "no data"),
        ((changing, changing), "persist"),
    ]:
        with pytest.raises(ValueError, match=cause):
            lissom.Smoother().fit(*arguments)
    with pytest.raises(ValueError, match=r"'by'.*compute"):
        lissom.Smoother(by="site").fit({"x": X, "site": X > 0.5}, Y)
    with pytest.raises(ValueError, match="2 features"):
        lissom.Smoother(**QUICK).fit(x, y).predict(da.zeros((4, 2)))
