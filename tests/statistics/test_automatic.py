"""The default smoother against known curves: error, coverage, noise, awkward data and claims."""

import numpy as np
import pytest

from bench.library import fit, load
from bench.settings import CURVES, Setting, peak

GRID = np.linspace(0.02, 0.98, 97)
PLAIN = {"variance": "constant", "correlation": "none", "robust": "none"}
wave = CURVES["wave"]


def samples(setting, count):
    return map(setting.draw, range(count))


def holds(band, truth):
    return (band["lower"] <= truth) & (truth <= band["upper"])


def error(model, at, truth):
    return np.mean((model.curve(at, interval="none")["fit"] - truth) ** 2)


def found(model):
    return {name for name, plain in PLAIN.items() if model.summary["noise"][name] != plain}


def assert_same(a, b):
    for name in a:
        np.testing.assert_array_equal(a[name], b[name])


def test_a_line_comes_out_straight():
    bends = []
    for x, y, at, _ in samples(Setting("line"), 15):
        band = fit(x, y).curve(at)
        line = np.polyval(np.polyfit(x[:, 0], y, 1), at[:, 0])
        bends.append(np.max(np.abs(band["fit"] - line)))
    assert np.median(bends) < 0.3 / np.sqrt(200)


@pytest.mark.parametrize("slope", [0, 3])
def test_a_response_without_noise_is_reproduced(slope):
    model = fit(GRID, 7 + slope * GRID)
    band = model.curve(GRID)
    for name in ("fit", "lower", "upper"):
        np.testing.assert_allclose(band[name], 7 + slope * GRID, atol=1e-3)
    assert model.summary["shape"]["rules_out_flat"] == (slope != 0)
    assert not model.summary["shape"]["rules_out_line"]


@pytest.mark.parametrize("curve", ["peak", "lorentz", "hinge"])
def test_a_local_feature_is_fitted_better_than_by_one_bandwidth(curve):
    errors = [
        [error(fit(x, y, smoother=name), at, truth) for name in ("auto", "lssvm")]
        for x, y, at, truth in samples(Setting(curve, 400, 0.2), 10)
    ]
    automatic, plain = np.mean(errors, axis=0)
    assert automatic < 0.9 * plain


@pytest.mark.parametrize(
    "setting",
    [Setting(curve) for curve in ("line", "wave", "peak", "gompertz")]
    + [Setting("wave", noise=noise) for noise in ("fan", "serial", "outliers")],
    ids=lambda setting: setting.name,
)
def test_the_band_holds_the_curve(setting):
    held = [holds(fit(x, y).curve(at), truth).all() for x, y, at, truth in samples(setting, 30)]
    assert sum(held) >= 25  # A 95% band fails this 3 times in 1,000.


def test_the_band_holds_and_narrows_with_many_rows():
    held = []
    for x, y, at, truth in samples(Setting("peak", 100_000), 8):
        band = fit(x, y).curve(at)
        held.append(holds(band, truth).all())
        assert np.mean(band["upper"] - band["lower"]) < 0.05
    assert sum(held) >= 6


@pytest.mark.parametrize(
    ("noise", "kinds"),
    [
        ("normal", set()),
        ("fan", {"variance"}),
        ("burst", {"variance"}),
        ("serial", {"correlation"}),
        ("zigzag", {"correlation"}),
        ("outliers", {"robust"}),
        ("mixed", set(PLAIN)),
    ],
)
def test_the_noise_is_found_and_no_other(noise, kinds):
    right = [
        found(fit(x, y)) == kinds for x, y, *_ in samples(Setting("wave", 500, 0.3, noise), 10)
    ]
    assert sum(right) >= 8


@pytest.mark.parametrize(
    ("option", "value", "words"),
    [
        ("variance", "varying", "changes with x"),
        ("correlation", "serial", "serially correlated"),
        ("robust", "huber", "outliers:"),
    ],
)
def test_an_option_overrides_what_is_found(option, value, words):
    clean, mixed = (Setting("wave", 400, noise=noise).draw(0)[:2] for noise in ("normal", "mixed"))
    assert words not in fit(*clean).text
    assert words in fit(*mixed).text
    forced = fit(*clean, **{option: value})
    assert forced.summary["noise"][option] == value
    assert words in forced.text
    assert option not in found(fit(*mixed, **{option: PLAIN[option]}))


@pytest.mark.parametrize(("noise", "kind"), [("fan", "variance"), ("outliers", "robust")])
def test_the_noise_is_found_with_two_inputs(noise, kind):
    x, y, *_ = Setting("hill", 400, 0.2, noise).draw(0)
    assert kind in found(fit(x, y))
    assert kind in found(fit(x, y, additive="true"))


RESPONSES = {
    "exponential": lambda rng, mean: rng.exponential(mean),
    "lognormal": lambda rng, mean: mean * rng.lognormal(-0.5, 1, len(mean)),
    "count": lambda rng, mean: rng.poisson(mean),
    "binary": lambda rng, mean: rng.random(len(mean)) < mean,
}


@pytest.mark.parametrize("kind", RESPONSES)
@pytest.mark.parametrize("level", [0.08, 0.5])
def test_a_lopsided_response_keeps_its_mean(kind, level):
    rng = np.random.default_rng(1)
    for _ in range(3):
        x = rng.random(1500)
        y = RESPONSES[kind](rng, level * (1 + 0.6 * np.sin(5 * x))).astype(float)
        fitted = fit(x, y).residuals(x, y)["fit"]
        assert abs(fitted.mean() - y.mean()) < 1.5 * y.std() / np.sqrt(len(y))


def test_a_narrow_peak_is_not_set_aside():
    x = np.linspace(0, 1, 400)
    truth = 5 * peak(x, 0.5, 0.008)
    for seed in range(4):
        y = np.random.default_rng(seed).normal(truth, 0.2)
        rows = fit(x, y).residuals(x, y)
        assert not rows.get("aside", 0 * x)[truth > 1].any()
        assert rows["fit"].max() > 4.3


@pytest.mark.parametrize("sentinel", [-99.99, 9999, 1e20])
def test_sentinels_are_set_aside_counted_and_marked(sentinel):
    x, y, at, truth = Setting("wave", 300).draw(0)
    clean = error(fit(x, y), at, truth)
    y[::30] = sentinel
    model = fit(x, y)
    aside = model.residuals(x, y)["aside"]
    assert aside[::30].all()
    assert model.summary["noise"]["aside"] == aside.sum() <= 13
    assert error(model, at, truth) < 2 * clean


def test_copied_rows_are_counted_once():
    x, y, at, _ = Setting("wave").draw(0)
    once, copied = fit(x, y), fit(np.tile(x, (5, 1)), np.tile(y, 5))
    assert "repeats" not in once.summary
    assert copied.summary["repeats"] == 4 * len(y)
    a, b = once.curve(at), copied.curve(at)
    assert np.all(np.abs(a["fit"] - b["fit"]) < 0.2 * a["se"])
    np.testing.assert_allclose(b["se"], a["se"], rtol=0.1)


def test_ties_with_their_own_noise_all_count():
    x = np.repeat(np.linspace(0, 1, 25), 20)
    model = fit(x, np.random.default_rng(0).normal(wave(x), 0.3))
    assert "repeats" not in model.summary
    assert model.summary["sigma"] == pytest.approx(0.3, rel=0.1)


def test_rows_of_weight_zero_play_no_part():
    x, y, at, _ = Setting("wave").draw(0)
    w = np.arange(len(y)) % 4 > 0
    assert_same(fit(x, np.where(w, y, 50), w).curve(at), fit(x[w], y[w], w[w]).curve(at))


@pytest.mark.parametrize(
    "decades",
    [3, 5, 6, 9, 12],
)
def test_an_input_over_decades(decades):
    x, y, at, truth = Setting("wave", 400, 0.2).draw(0)
    spread = fit(10 ** (decades * x), y)
    assert error(spread, 10 ** (decades * at), truth) < 3 * error(fit(x, y), at, truth)


def test_a_few_rows_on_a_smooth_curve_are_all_kept():
    for rows in range(8, 25):
        x = np.linspace(0, 1, rows)
        for y in (x**2, np.exp(3 * x), np.sqrt(x)):
            assert not fit(x, y).summary["noise"].get("aside")


@pytest.mark.parametrize("far", [30, 1e4])
def test_one_far_point_does_not_flatten_the_rest(far):
    x, y, at, truth = Setting("wave", 400, 0.2).draw(0)
    assert error(fit(np.append(x, far), np.append(y, 0)), at, truth) < 3 * error(
        fit(x, y), at, truth
    )


@pytest.mark.parametrize(
    ("origin", "unit", "offset", "scale"),
    [(1.7e9, 86400, 0, 1), (1.7e18, 1e15, 0, 1), (0, 1e-12, 0, 1e-15), (0, 1, 1e9, 1)],
)
@pytest.mark.parametrize("noise", ["normal", "mixed"])
def test_units_and_origins_do_not_matter(origin, unit, offset, scale, noise):
    x, y, at, _ = Setting("peak", 300, noise=noise).draw(0)
    plain = fit(x, y).curve(at)
    moved = fit(origin + unit * x, offset + scale * y).curve(origin + unit * at)
    for name in ("fit", "lower", "upper"):
        np.testing.assert_allclose((moved[name] - offset) / scale, plain[name], atol=1e-4)


def test_the_band_widens_in_a_gap_and_outside():
    x, y, *_ = Setting("ripple", 600, 0.2).draw(0)
    kept = np.abs(x[:, 0] - 0.5) > 0.2
    at = np.array([0.15, 0.85, 0.5, -0.2, 1.2])
    band = fit(x[kept], y[kept]).curve(at)
    assert band["se"][2:].min() > 3 * band["se"][:2].max()
    assert holds(band, CURVES["ripple"](at))[:3].all()
    assert list(band["outside"]) == [0, 0, 0, 1, 1]


def test_the_claims_on_a_wave():
    x, y, *_ = Setting("wave", 500, 0.2).draw(0)
    shape = fit(10 + 2 * x, y).summary["shape"]
    assert shape["rules_out_flat"] and shape["rules_out_line"]
    truths = {"rising": [(0, 1), (3, 5), (7, 8)], "falling": [(1, 3), (5, 7)]}
    for name, eighths in truths.items():
        for (start, end), (low, high) in zip(shape[name], 10 + np.array(eighths) / 4, strict=True):
            assert low <= start < end <= high
            assert end - start > 0.4 * (high - low)


def test_the_claims_on_a_line():
    shapes = [fit(x, y).summary["shape"] for x, y, *_ in samples(Setting("line"), 30)]
    assert all(s["rules_out_flat"] and s["falling"] and not s["rising"] for s in shapes)
    assert sum(s["rules_out_line"] for s in shapes) <= 4


@pytest.mark.parametrize("noise", ["normal", "fan", "serial", "outliers"])
def test_claims_are_rare_on_a_flat_curve(noise):
    shapes = [fit(x, y).summary["shape"] for x, y, *_ in samples(Setting("flat", noise=noise), 40)]
    for claim in ("rules_out_flat", "rules_out_line", "rising", "falling"):
        assert sum(bool(shape[claim]) for shape in shapes) <= 5


def test_the_slope_is_that_of_the_curve():
    model = fit(*Setting("peak", 400).draw(0)[:2])
    rise = model.curve(GRID + 1e-5)["fit"] - model.curve(GRID - 1e-5)["fit"]
    np.testing.assert_allclose(model.curve(GRID, deriv=1)["fit"], rise / 2e-5, atol=0.01)


def test_the_band_of_the_slope_holds_it():
    truth = 4 * np.pi * np.cos(4 * np.pi * GRID)
    bands = [fit(x, y).curve(GRID, deriv=1) for x, y, *_ in samples(Setting("wave"), 20)]
    assert sum(holds(band, truth).all() for band in bands) >= 16


@pytest.mark.parametrize("noise", ["normal", "fan", "lopsided"])
def test_prediction_intervals_follow_the_spread_and_the_skew(noise):
    (x, y, *_), (new_x, new_y, *_) = samples(Setting("wave", 4000, noise=noise), 2)
    band = fit(x, y).curve(new_x, interval="prediction")
    for half in (new_x[:, 0] < 0.5, new_x[:, 0] >= 0.5):
        assert 0.93 < holds(band, new_y)[half].mean() < 0.98
    assert np.mean(new_y < band["lower"]) > 0.005
    assert np.mean(new_y > band["upper"]) < 0.04


@pytest.mark.parametrize("bias", ["auto", "none", "double-smooth", "undersmooth"])
def test_every_treatment_of_bias_gives_a_band(bias):
    x, y, at, truth = Setting("wave", 400).draw(1)
    model = fit(x, y)
    band = model.curve(at, bias=bias)
    assert model.summary["band"]["bias"] == bias
    assert holds(band, truth).mean() > 0.9
    assert np.mean(band["upper"] - band["lower"]) < 0.6


@pytest.mark.parametrize(
    "setting",
    [Setting("peak", 300, noise=noise) for noise in ("normal", "mixed", "lopsided")]
    + [Setting("twin", 40_000, noise="mixed"), Setting("hill", noise="outliers")],
    ids=lambda setting: setting.name,
)
def test_neither_saving_nor_threads_change_a_bit(setting):
    x, y, at, _ = setting.draw(0)
    model = fit(x, y, threads=1)
    assert fit(x, y, threads=3).save() == model.save()
    opened = load(model.save())
    requests = [{}, {"deriv": 1}, {"interval": "prediction"}]
    for options in requests + [{"bias": name} for name in ("none", "double-smooth", "undersmooth")]:
        assert_same(model.curve(at, threads=1, **options), opened.curve(at, threads=3, **options))
        assert opened.summary == model.summary


def test_a_few_rows_and_a_far_point_always_fit():
    rng = np.random.default_rng(1)
    for _ in range(40):
        x = np.append(np.sort(rng.random(12)), 1e7)
        y = np.sin(np.arange(13) / 2) + rng.normal(0, 0.2, 13)
        assert np.isfinite(fit(x, y).curve(x)["upper"]).all()


def test_outliers_in_exact_data_are_the_only_rows_set_aside():
    x = np.random.default_rng(2).random(1500)
    y = np.sin(6 * x) + 3 * (np.arange(1500) % 50 == 0)
    assert fit(x, y).summary["noise"]["aside"] == 30


def test_a_rounded_response_keeps_its_quiet_stretch():
    x = np.linspace(0, 1, 150)
    y = np.round(np.random.default_rng(3).normal(0, np.where(x < 0.3, 1, 30)))
    curve = fit(x, y).curve(np.array([0.1, 0.7]), interval="prediction")
    quiet, loud = curve["upper"] - curve["lower"]
    assert quiet < loud / 3


def test_the_band_holds_when_a_third_of_the_rows_are_wild():
    rng, held = np.random.default_rng(4), 0
    for _ in range(60):
        x = rng.random(200)
        noise = np.where(rng.random(200) < 1 / 3, rng.standard_cauchy(200), rng.normal(0, 0.1, 200))
        held += holds(fit(x, wave(x) + noise).curve(GRID), wave(GRID)).all()
    assert held >= 52


def test_a_tail_that_a_million_rows_fill_costs_the_bulk_no_accuracy():
    rng = np.random.default_rng(5)
    x = np.exp(2 * rng.normal(size=1_100_000))
    truth = np.sin(6 * np.arctan(x))
    model = fit(x, truth + 0.3 * rng.normal(size=x.size))
    assert error(model, x[:500], truth[:500]) < 0.3**2 * 25 / x.size


@pytest.mark.parametrize(
    ("rows", "waves"), [(1000, (15, 12, 0)), (6000, (0, 16, 16)), (1500, (0, 0, 60))]
)
def test_a_fine_wave_along_some_of_three_inputs_is_found(rows, waves):
    rng = np.random.default_rng(rows)
    x, at = rng.random((rows, 3)), rng.random((200, 3))

    def truth(x):
        return np.cos(x * waves).prod(axis=1) + x.sum(axis=1)

    curve = fit(x, truth(x) + rng.normal(0, 0.3, rows)).curve(at, interval="pointwise")
    assert np.sqrt(np.mean((curve["fit"] - truth(at)) ** 2)) < 0.15
    assert np.mean((curve["lower"] < truth(at)) & (truth(at) < curve["upper"])) > 0.93


@pytest.mark.parametrize("rows", [500, 9000])
def test_a_surface_without_noise_is_followed_and_has_no_outliers(rows):
    x = np.random.default_rng(rows).random((rows, 2))
    y = np.sin(2 * x[:, 0]) * np.cos(1.6 * x[:, 1]) + x[:, 1]
    model = fit(x, y)
    assert model.summary["noise"]["robust"] == "none"
    assert model.curve(x[:300], interval="none")["fit"] == pytest.approx(y[:300], abs=1e-4)
