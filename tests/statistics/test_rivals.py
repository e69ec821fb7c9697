"""What the default band allows for besides its curve: slow noise, a longer memory, and bumps."""

import json

import numpy as np
import pytest

from bench.library import Refused, fit, load
from bench.settings import Setting, autoregressive, peak
from tests.fixtures.checksum import sealed

GRID = np.linspace(0, 1, 41)


def holds(band, truth):
    return np.all((band["lower"] <= truth) & (truth <= band["upper"]))


def coverage(setting, count):
    draws = map(setting.draw, range(count))
    return np.mean([holds(fit(x, y).curve(at), truth) for x, y, at, truth in draws])


def own_noise(member):
    """A saved member's rho and white share, if it has them."""
    return tuple(member[-2:]) if (len(member) - 5) % 3 else ()


def wandering_rows(seed, rows=400):
    """Slow noise that is too faint beside the white for AR(1) to show it."""
    rng = np.random.default_rng(seed)
    x = np.r_[0, rng.random(rows - 2), 1]
    return x, np.sin(6 * x) + 0.15 * autoregressive(rng, x, 0.93) + 0.3 * rng.standard_normal(rows)


@pytest.fixture(scope="module")
def wandering():
    """Rows on which the curve itself rests on ARMA(1, 1) noise, and their model."""
    fits = ((x, y, fit(x, y)) for x, y in map(wandering_rows, range(20)))
    return next(each for each in fits if json.loads(each[2].save())["noise"].get("white"))


def with_member(model, x, y, w, member):
    """The model with these rows, in the library's units, and one member."""
    saved, points = json.loads(model.save()), []
    for value in np.unique(x):
        own, weights = y[x == value], w[x == value]
        mean = np.average(own, weights=weights)
        points += [len(own), weights.sum(), mean, weights @ (own - mean) ** 2, value]
    saved["tallies"][0]["points"] = points
    saved["frame"] |= {"origin": 0, "unit": 1}
    saved["noise"]["sigma"] = 1
    saved["members"] = [member]
    return sealed(saved)


def gaussian(a, b, width):
    return peak(a[:, None], b, width)


def dense_band(x, y, w, bandwidth, gamma, rho, white):
    """The curve and its standard error from the definitions in docs/automatic.md."""
    _, point, counts = np.unique(x, return_inverse=True, return_counts=True)
    loads = np.sqrt(counts / np.bincount(point, w))[point]
    slow = np.outer(loads, loads) * rho ** np.abs(point[:, None] - point)
    noise = (1 - white) * slow + white * np.diag(1 / w)

    def prior(a, b):
        return 1e6 + gamma * gaussian(a, b, bandwidth)

    precision, rest = np.linalg.inv(noise), np.linalg.inv(noise + prior(x, x))
    rows = prior(GRID, x) @ rest
    variance = (
        1e6
        + gamma
        - np.sum(prior(GRID, x) * np.linalg.solve(noise + prior(x, x), prior(x, GRID)).T, 1)
    )
    scale, df = y @ rest @ y / (len(y) - 1), len(y) - np.trace(rest @ noise)
    relief = np.var(prior((np.arange(16) + 0.5) / 16, x) @ rest @ y)
    height = 9 * (relief / scale - (df - 1) / w.sum())

    heights = np.sqrt(height) * np.linspace(-8, 8, 20_001)
    density = heights**2 * peak(heights, 0, np.sqrt(height))
    chances, squares = 0, 0
    for count, width in ((28, 0.025), (14, 0.05)):
        for centre in np.linspace(0, 1, count):
            bump = peak(x, centre, width)
            whole, information = bump @ precision @ bump, bump @ rest @ bump
            likelihood = np.exp(
                heights * (bump @ rest @ y) / np.sqrt(scale) - information * heights**2 / 2
            )
            odds = -np.expm1(-whole * len(y) / precision.sum()) / count
            mass = odds * likelihood * density / density.sum()
            reach = peak(GRID, centre, width) ** 2 / (1 + mass.sum())
            chances += reach * mass.sum()
            squares += reach * (mass @ heights**2) * (information / whole) ** 2
    return rows @ y, 0.8 * variance, 3.3 * squares / (1 + 3.3 * chances)


@pytest.mark.parametrize(
    ("rho", "white", "tied"),
    [(0.9, 0.5, False), (0.9, 0.5, True), (0.97, 0.9, True), (0.6, 0, False), (0, 1, True)],
)
def test_a_member_and_its_bumps_are_as_defined(wandering, rho, white, tied):
    rng = np.random.default_rng(3)
    x, w = rng.random(120).round(2 if tied else 9), rng.uniform(0.5, 2, 120)
    y = np.sin(5 * x) - 1.5 * peak(x, 0.6, 0.03) + rng.standard_normal(120) / np.sqrt(w)
    member = [1, 0.2, 2, 1, 1] + ([rho, white] if rho else [])
    model = load(with_member(wandering[2], x, y, w, member))
    curve, own, bumps = dense_band(x, y, w, 0.2, 2, rho, white)

    band = model.curve(GRID)
    assert np.max(bumps / own) > 0.2
    np.testing.assert_allclose(band["fit"], curve, atol=3e-3)
    np.testing.assert_allclose(band["se"] ** 2, own + bumps, rtol=0.01)


def test_noise_without_a_white_part_is_refused_for_tied_rows(wandering):
    x = np.repeat(GRID, 2)
    with pytest.raises(Refused, match="damaged"):
        load(with_member(wandering[2], x, np.sin(x), np.ones(len(x)), [1, 0.2, 2, 1, 1, 0.5, 0]))


def test_the_slow_and_the_white_part_are_estimated():
    models = [fit(*wandering_rows(seed, 1000)) for seed in range(8)]
    noises = [json.loads(model.save())["noise"] for model in models]
    found = [(noise["rho"], noise["white"]) for noise in noises if noise.get("white")]
    assert all(model.summary["noise"]["correlation"] == "serial" for model in models)
    np.testing.assert_allclose(np.median(found, axis=0), [0.93, 0.8], atol=0.07)
    np.testing.assert_allclose(
        np.mean([m.summary["noise"]["rho"] for m in models]), 0.18, atol=0.05
    )


def test_textbook_bands_allow_for_slow_noise(wandering):
    x, y, model = wandering
    plain = fit(x, y, correlation="none").curve(GRID, bias="none")
    for bias in ("none", "double-smooth", "undersmooth"):
        band = model.curve(GRID, bias=bias)
        assert np.mean(band["se"]) > np.mean(plain["se"])
        assert holds(band, np.sin(6 * GRID))


def test_wandering_noise_is_fitted_alike_whatever_the_threads_units_and_order(wandering):
    x, y, model = wandering
    band = model.curve(GRID)
    order = np.random.default_rng(0).permutation(len(x))
    other = fit(1e3 * x[order] - 7, 5 - y[order] / 1e3).curve(1e3 * GRID - 7)
    np.testing.assert_allclose(1e3 * (5 - other["fit"]), band["fit"], atol=1e-6)
    np.testing.assert_allclose(1e3 * other["se"], band["se"], rtol=1e-6)
    for same in (fit(x, y, threads=1), fit(x, y, threads=3), load(model.save())):
        for name, column in same.curve(GRID).items():
            np.testing.assert_array_equal(column, band[name])


def test_a_longer_memory_has_a_share_of_the_band_and_none_of_the_curve():
    saved = json.loads(fit(*Setting("line", 100, noise="sticky").draw(0)[:2]).save())
    rivals = [member for member in saved["members"] if own_noise(member)]
    assert all(member[3] == 0 and member[-2] > saved["noise"]["rho"] for member in rivals)
    assert 0.03 < sum(member[4] for member in rivals) <= 0.5
    assert sum(member[4] for member in saved["members"]) == pytest.approx(1)


def test_independent_noise_seldom_has_a_rival_and_never_if_it_is_declared():
    def has_rival(x, y, **options):
        return any(map(own_noise, json.loads(fit(x, y, **options).save())["members"]))

    assert sum(has_rival(*Setting("wave").draw(k)[:2]) for k in range(60)) <= 6
    assert not any(has_rival(*wandering_rows(k), correlation="none") for k in range(5))


@pytest.mark.parametrize("curve", ["cubic", "gompertz"])
def test_the_band_holds_under_slow_noise_and_white(curve):
    assert coverage(Setting(curve, 300, noise="veiled"), 25) >= 0.75


def test_the_band_allows_for_a_dip_that_the_rows_barely_show():
    assert coverage(Setting("dip", sigma=1), 40) >= 0.7


def test_a_blurred_curve_is_hedged_by_bolder_members_and_a_clear_one_is_not():
    def repeated(sigma):
        x, y, *_ = Setting("wave", sigma=sigma).draw(0)
        members = json.loads(fit(x, y).save())["members"]
        shapes = [member[:2] + member[5:] for member in members]
        return sum(shapes.count(shape) > 1 for shape in shapes)

    assert repeated(1.5) > 0
    assert repeated(0.1) == 0
