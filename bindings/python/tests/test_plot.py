"""Plots hold the model's numbers, on the axes that they are given."""

import lissom
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_equal


@pytest.fixture(autouse=True)
def render_and_close():
    yield
    for number in pyplot.get_fignums():
        pyplot.figure(number).canvas.draw()
    pyplot.close("all")


def test_a_curve_on_given_axes(sample):
    x, y = sample
    model, ax = lissom.Smoother().fit({"$x^^$": x}, y), Figure().subplots()
    assert model.plot(ax, level=0.9) is ax
    assert not pyplot.get_fignums()
    band = model.band(ax.lines[0].get_xdata(), level=0.9)
    assert_equal(ax.lines[0].get_ydata(), band["fit"])
    shade, dots = ax.collections
    assert set(shade.get_paths()[0].vertices[:, 1]) == {*band["lower"], *band["upper"]}
    assert_equal(dots.get_offsets().data, np.c_[x, y])
    assert "90% simultaneous band" in ax.get_legend_handles_labels()[1]
    assert model.plot().get_xlabel() == "$x^^$"


def test_a_slope_along_dates(sample):
    x, y = sample
    days = np.datetime64("2024-01-01") + (30 * x).astype("timedelta64[D]")
    model = lissom.Smoother().fit(days, y)
    ax = model.plot(deriv=1, time_unit="week")
    assert ax.get_ylabel() == "slope of y per week"
    expected = model.band(ax.lines[0].get_xdata(), deriv=1, time_unit="week")["fit"]
    assert_allclose(ax.lines[0].get_ydata(), expected, atol=1e-9)


def test_an_outlier_does_not_flatten_the_picture(sample):
    x, y = sample
    y[5] = 1000
    ax = lissom.Smoother().fit(x, y).plot()
    assert ax.get_ylim()[1] < 5
    assert "set aside, off the scale" in ax.get_legend_handles_labels()[1]


def test_groups_of_a_loaded_model(sample, tmp_path):
    x, y = sample
    table = {"x": x, "side": np.where(x < 5, "left", "right")}
    lissom.Smoother(by="side").fit(table, y).save(tmp_path / "model.json")
    model = lissom.load(tmp_path / "model.json")
    assert model.plot().get_legend_handles_labels()[1] == ["left", "right"]
    dots = model.plot(X=table, y=y).collections[-1]
    assert_equal(dots.get_offsets().data, np.c_[x, y][x >= 5])


def test_two_inputs(plane):
    model = lissom.Smoother(bandwidth=[0.3, 1], gamma=100).fit(*plane)
    fit, _ = model.plot()
    assert_allclose(fit.collections[0].zmax, model.band(grid=61)["fit"].max())
    assert model.plot(style="surface").name == "3d"
    second = model.plot(style="slices")[1].lines[0]
    points = np.c_[np.full(200, plane[0][:, 0].mean()), second.get_xdata()]
    assert_allclose(second.get_ydata(), model.predict(points))
    with pytest.raises(ValueError, match="2 panel"):
        model.plot(fit, style="slices")
    with pytest.raises(ValueError, match="style 'pie'"):
        model.plot(style="pie")


def test_terms(plane):
    model = lissom.Smoother(additive=True).fit(*plane)
    assert_equal(model.plot()[1].lines[0].get_ydata(), model.terms()["x2_fit"])
