"""The example plug-in against its dense definition, and the rows l(x) of every smoother."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy.interpolate import BSpline

from bench import library
from tests.fixtures.checksum import sealed

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "plugin"


@pytest.fixture(scope="module")
def pspline(prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    settings = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_BUILD_TYPE=Release", "-GNinja"]
    subprocess.run(["cmake", "-S", EXAMPLE, "-B", folder, *settings], check=True)
    subprocess.run(["cmake", "--build", folder], check=True)
    return str(folder / "pspline.so")


def sample(rows, inputs=1, decimals=9):
    random = np.random.default_rng(rows)
    x = np.round(random.uniform(20, 30, (rows, inputs)), decimals)
    w = random.uniform(1, 9, rows)
    return x, 50 + np.sin(x).sum(axis=1) + random.normal(size=rows) / np.sqrt(w) / 2, w


def dense_rows(x, w, h, at):
    x, segment = x.ravel(), np.ptp(x) / 40
    splines = BSpline(x.min() + segment * np.arange(-3, 44), np.eye(43), 3)
    b, d = splines(x), np.diff(np.eye(43), 2, axis=0)
    system = b.T * w @ b + w.sum() / 40 * (h / segment) ** 4 * d.T @ d
    return splines(np.ravel(at)) @ np.linalg.solve(system, b.T * w)


def test_the_spline_is_its_definition_with_ties_and_weights(pspline):
    x, y, w = sample(300, decimals=1)
    model = library.fit(x, y, w, smoother=pspline, bandwidth=0.4, tune="loo")
    curve = model.curve(bias="none", interval="pointwise")
    rows, hat = dense_rows(x, w, 0.4, curve["x"]), dense_rows(x, w, 0.4, x)
    errors = y - hat @ y
    freedom = len(y) - 2 * np.trace(hat) + np.sum(w[:, None] * hat**2 / w)
    sigma = np.sqrt(w @ errors**2 / freedom)
    assert curve["fit"] == pytest.approx(rows @ y, abs=1e-8)
    assert model.summary["df"] == pytest.approx(np.trace(hat))
    assert model.summary["sigma"] == pytest.approx(sigma)
    loo = np.mean(w * (errors / (1 - np.diag(hat))) ** 2)
    assert model.summary["criterion"]["value"] == pytest.approx(loo)
    assert model.matrix(x, y, w) == pytest.approx(hat, abs=1e-10)


def test_tuning_finds_the_least_gcv(pspline):
    x, y, w = sample(200)

    def gcv(h):
        hat = dense_rows(x, w, h, x)
        return np.mean(w * (y - hat @ y) ** 2) / (1 - np.trace(hat) / len(y)) ** 2

    found = library.fit(x, y, w, smoother=pspline, tune="gcv").summary["bandwidth"][0]
    assert gcv(found) < 1.0001 * min(map(gcv, np.geomspace(0.05, 5, 100)))


def test_many_rows_are_binned_and_reload_to_the_bit(pspline):
    x, y, w = sample(20000)
    model = library.fit(x, y, w, smoother=pspline, bandwidth=0.3)
    curve = model.curve(grid=30)
    assert "approximation" in model.summary
    assert np.all(abs(curve["fit"] - dense_rows(x, w, 0.3, curve["x"]) @ y) < 0.05 * curve["se"])
    assert model.matrix(x, y, w, curve["x"]) @ y == pytest.approx(curve["fit"], abs=1e-8)
    again = library.load(model.save(), smoother=pspline, threads=1).curve(grid=30)
    np.testing.assert_equal(again, curve)


def test_an_unsupported_place_has_no_value_and_no_row(pspline):
    x, y, w = sample(100)
    model, at = library.fit(x, y, w, smoother=pspline), [19, 25, np.nan]
    assert list(np.isnan(model.curve(at)["fit"])) == [True, False, True]
    assert list(np.isnan(model.matrix(x, y, w, at)).sum(axis=1)) == [100, 0, 100]


def test_a_saved_model_loads_no_code_by_itself(pspline):
    x, y, w = sample(100)
    saved = library.fit(x, y, w, smoother=pspline).save()
    assert "pspline.so" not in saved
    with pytest.raises(library.Refused, match="plug-in 'pspline', and never loads code"):
        library.load(saved)
    with pytest.raises(library.Refused, match="'other', not 'pspline'"):
        library.load(sealed(saved.replace("pspline", "other")), smoother=pspline)
    with pytest.raises(library.Refused, match="only to a model fitted with a plug-in"):
        library.load(library.fit(x, y).save(), smoother=pspline)


@pytest.mark.parametrize(
    ("inputs", "options", "cause"),
    [
        (2, {}, "at most 1 input"),
        (1, {"kernel": "gauss"}, "'kernel' does not apply"),
        (1, {"gamma": 1}, "'gamma' does not apply"),
        (1, {"tune": "reml"}, "reml"),
        (1, {"smoother": "absent.so"}, "cannot load the plug-in: ./absent.so"),
    ],
)
def test_what_does_not_apply_is_refused(pspline, inputs, options, cause):
    with pytest.raises(library.Refused, match=cause):
        library.fit(*sample(50, inputs), **{"smoother": pspline} | options)


@pytest.mark.parametrize(
    ("count", "inputs", "options"),
    [
        (150, 1, {}),
        (150, 1, {"kernel": "matern32"}),
        (150, 2, {}),
        (150, 4, {"bandwidth": 5}),
        (8000, 1, {}),
        (8000, 1, {"kernel": "gauss4"}),
        (8000, 2, {"bandwidth": 3}),
    ],
)
def test_rows_give_the_fit_of_any_response(count, inputs, options):
    x, y, w = sample(count, inputs)
    y[3], w[7], x[11, 0] = np.nan, 0, np.nan
    options = {"bandwidth": 1.5, "gamma": 2} | options
    at = np.random.default_rng(0).uniform(21, 29, (70, inputs))
    rows = library.fit(x, y, w, **options).matrix(x, y, w, at)
    other = y + np.cos(np.arange(count)) + np.nan_to_num(x[:, 0])
    fit = library.fit(x, other, w, **options).curve(at, interval="none")["fit"]
    assert not rows[:, [3, 7, 11]].any()
    assert rows @ np.nan_to_num(other) == pytest.approx(fit, abs=1e-5)


def test_rows_need_the_fitted_data_in_any_order():
    x, y, w = sample(60)
    model = library.fit(x, y, w)
    backwards = model.matrix(x[::-1], y[::-1], w[::-1])
    assert backwards[::-1, ::-1] == pytest.approx(model.matrix(x, y, w), abs=1e-12)
    with pytest.raises(library.Refused, match="not the inputs and weights"):
        model.matrix(x, y, None)


def test_the_slope_is_that_of_the_spline_up_to_both_ends(pspline):
    x, y, w = sample(200)
    model = library.fit(x, y, w, smoother=pspline, bandwidth=0.4)
    curve = model.curve(deriv=1, bias="none", grid=25)
    above, below = (dense_rows(x, w, 0.4, curve["x"] + step) @ y for step in (1e-5, -1e-5))
    assert curve["fit"] == pytest.approx((above - below) / 2e-5, abs=1e-4)
    assert np.all(curve["se"] > 0)


@pytest.mark.parametrize(("count", "inputs"), [(150, 1), (150, 2), (8000, 1), (8000, 2)])
@pytest.mark.parametrize(
    "options",
    [
        {"smoother": "nadaraya-watson"},
        {"smoother": "local-poly", "degree": 2},
        {"smoother": "local-poly", "kernel": "epanechnikov"},
        {"smoother": "priestley-chao"},
    ],
    ids=lambda options: "-".join(map(str, options.values())),
)
def test_rows_give_the_fit_of_a_local_smoother(count, inputs, options):
    if inputs > 1 and options["smoother"] == "priestley-chao":
        pytest.skip("it takes one input")
    x, y, w = sample(count, inputs)
    model = library.fit(x, y, w, bandwidth=2.5, variance="constant", **options)
    at = np.random.default_rng(0).uniform(21, 29, (20, inputs))
    fit = model.curve(at, interval="none")["fit"]
    assert model.matrix(x, y, w, at) @ y == pytest.approx(fit, abs=1e-5)


def test_a_plug_in_is_cross_validated_and_annealed(pspline):
    x, y, w = sample(60)

    def summary(**options):
        return library.fit(x, y, w, smoother=pspline, variance="constant", **options).summary

    grid = [summary(tune="cv", bandwidth=h)["criterion"]["value"] for h in np.geomspace(0.1, 3, 15)]
    for search in ("auto", "csa"):
        assert summary(tune="cv", search=search)["criterion"]["value"] <= min(grid) * 1.001
    # The knots follow the range, so only the two end rows differ from leaving one out.
    by_rows = summary(tune="cv", folds=60, bandwidth=0.5)["criterion"]["value"]
    loo = summary(tune="loo", bandwidth=0.5)["criterion"]["value"]
    assert by_rows == pytest.approx(loo, rel=0.02)
