"""Serially correlated noise."""

import numpy as np
import pytest
from scipy.signal import lfilter

from bench.library import Refused, fit, load
from bench.settings import Setting

SERIAL = {"smoother": "lssvm", "correlation": "serial"}


@pytest.mark.parametrize(("noise", "rho"), [("serial", 0.5), ("sticky", 0.8), ("zigzag", -0.5)])
def test_rho_is_found_from_the_order_of_x(noise, rho):
    x, y, *_ = Setting("wave", 2000, noise=noise).draw(0)
    assert fit(x, y, **SERIAL).summary["noise"]["rho"] == pytest.approx(rho, abs=0.06)


@pytest.mark.parametrize("noise", ["serial", "zigzag"])
@pytest.mark.parametrize("rows", [300, 30_000])
def test_textbook_errors_match_the_spread_of_the_fits(noise, rows):
    fits, errors = [], []
    for sample in range(60):
        x, y, *_ = Setting("line", rows, noise=noise, design="even").draw(sample)
        model = fit(x, y, bandwidth=0.15, gamma=300 / rows, **SERIAL)
        curve = model.curve([0.2, 0.5, 0.8], bias="none", interval="pointwise")
        fits.append(curve["fit"])
        errors.append(curve["se"])
    assert np.mean(errors) == pytest.approx(np.std(fits, axis=0).mean(), rel=0.2)


@pytest.mark.parametrize(
    ("noise", "options"),
    [
        ("sticky", {}),
        ("zigzag", {}),
        ("veiled", {}),
        ("serial", {"smoother": "local-poly"}),
        ("mixed", {"robust": "myriad"}),
    ],
)
def test_the_band_holds_and_the_curve_does_not_chase_the_noise(noise, options):
    held, df = 0, []
    for sample in range(60):
        x, y, at, truth = Setting("bowl", 300, noise=noise).draw(sample)
        model = fit(x, y, **SERIAL | options)
        curve = model.curve(at)
        held += np.all((curve["lower"] <= truth) & (truth <= curve["upper"]))
        df.append(model.summary["df"])
    assert held >= 53
    assert np.median(df) < 9


@pytest.mark.parametrize("curve", ["wave", "hill"])
def test_order_and_saving_change_nothing(curve):
    x, y, at, _ = Setting(curve, 300, noise="serial").draw(0)
    model, backwards = fit(x, y, **SERIAL), fit(x[::-1], y[::-1], **SERIAL)
    assert model.summary["noise"]["rho"] == pytest.approx(0.5, abs=0.15)
    assert backwards.curve(at)["upper"] == pytest.approx(model.curve(at)["upper"], abs=1e-6)
    np.testing.assert_array_equal(load(model.save()).curve(at)["se"], model.curve(at)["se"])


def test_ties_invent_no_correlation():
    rng = np.random.default_rng(0)
    x = np.repeat(np.arange(150.0), 8)
    y = np.sort(rng.normal(size=(150, 8)), axis=1).ravel()
    assert abs(fit(x, y, **SERIAL).summary["noise"]["rho"]) < 0.2
    with pytest.raises(Refused, match="distinct values"):
        fit(x % 3, y, **SERIAL)


@pytest.mark.parametrize("options", [{}, {"correlation": "serial"}])
def test_many_cycles_are_curve_and_the_weather_on_them_is_noise(options):
    random = np.random.default_rng(3)
    x = np.arange(5000.0)
    cycles = 4 * np.sin(x / 12)
    weather = lfilter([1], [1, -0.85], random.normal(scale=0.05, size=x.size))
    model = fit(x, cycles + weather, **options)
    assert model.summary["noise"]["robust"] == "none"
    assert model.summary["noise"]["correlation"] == "serial"
    band = model.curve(x)
    assert np.mean((band["lower"] < cycles) & (cycles < band["upper"])) > 0.995
    assert np.mean(band["upper"] - band["lower"]) < 1


@pytest.mark.parametrize("spikes", [0, 12])
def test_a_walk_with_heavy_steps_is_not_mostly_outliers(spikes):
    random = np.random.default_rng(4)
    y = np.cumsum(random.standard_t(2.5, 1200)) + random.standard_t(2.5, 1200)
    y[50 : 50 + 90 * spikes : 90] += 3000
    noise = fit(np.arange(1200.0), y).summary["noise"]
    assert noise["correlation"] == "serial"
    assert spikes <= noise.get("aside", 0) <= spikes + 24


@pytest.mark.parametrize("rows", [120, 240])
@pytest.mark.parametrize(("first", "second"), [(1, 0.4), (3, 0.8)])
def test_seasons_on_a_strong_trend_are_not_noise(rows, first, second):
    t = np.arange(float(rows))
    for sample in range(5):
        truth = (
            80 * t / rows + first * np.sin(np.pi * t / 6) + second * np.cos(np.pi * t / 3 + sample)
        )
        model = fit(t, truth + np.random.default_rng(sample).normal(scale=0.25, size=rows))
        assert model.summary["noise"]["correlation"] == "none"
        assert model.summary["sigma"] == pytest.approx(0.25, rel=0.3)


@pytest.mark.parametrize("sample", [2, 3])
def test_strong_correlation_among_many_rows_is_neither_curve_nor_variance(sample):
    random = np.random.default_rng(sample)
    x = np.sort(random.random(10_000))
    noise = lfilter([np.sqrt(1 - 0.9**2)], [1, -0.9], random.standard_normal(x.size))
    summary = fit(x, np.sin(7 * x) + 0.3 * noise).summary
    assert summary["df"] < 12
    assert summary["noise"]["variance"] == "constant"


def test_a_size_that_wanders_by_chance_does_not_change_with_x():
    """Under a line the scout cannot follow the noise, so its sizes come in long runs."""
    x, found = np.linspace(0, 1, 40_000), {0: 0, 0.6: 0}
    for sample in range(12):
        noise = lfilter([1], [1, -0.97], np.random.default_rng(sample).standard_normal(x.size))
        for growth in found:
            summary = fit(x, x + (1 + growth * x) * noise, kernel="linear").summary
            found[growth] += summary["noise"]["variance"] == "varying"
    assert found[0] <= 1
    assert found[0.6] == 12


@pytest.mark.parametrize(
    ("rows", "spread", "sample"), [(2000, 2, 1), (4000, 1.5, 2), (4000, 1.5, 3)]
)
def test_a_jump_in_a_skewed_input_is_not_serial_noise(rows, spread, sample):
    random = np.random.default_rng(sample)
    x = np.exp(spread * random.standard_normal(rows))
    gross = random.random(rows) < 0.03
    y = 3 * (x > 1.5) + 0.2 * np.log(x) * (sample % 2) + 0.2 * random.standard_normal(rows)
    y += gross * random.choice([-1, 1], rows) * random.uniform(5, 50, rows)
    noise = fit(x, y).summary["noise"]
    assert noise["correlation"] == "none"
    assert gross.sum() <= noise["aside"] <= 1.1 * gross.sum()
