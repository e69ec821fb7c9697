"""Plots: which picture a model gets, and its panels of curves."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from lissom._canvas import BLUE, GREY, Scene, draw_rows, name_axis, new_axes, on_axis
from lissom._columns import Column
from lissom._library import Array
from lissom._maps import draw_contour, draw_surface
from lissom._model import Format, Model
from lissom._rows import Rows

_CURVE_POINTS, _SLICE_POINTS = 500, 200
_MOST_BANDS = 6  # Beyond so many groups, their curves are drawn alone.
_BAND_COLUMNS = ("fit", "lower", "upper")


def draw(
    model: Model, rows: Rows | None, options: Mapping[str, Any], given: object, style: str | None
) -> object:
    scenes = Scene.of_each_group(model, rows, options)
    inputs = len(model.inputs)
    styles = ["slices"] if inputs > 1 else []
    if inputs == 2 and model.by is None:
        styles += ["contour", "surface"]
    if style is not None and style not in styles:
        raise ValueError(f"style '{style}' does not apply to this model; it has {styles or 'none'}")

    if style == "surface":
        axes = draw_surface(scenes[0], given)
    elif style == "contour" or (style is None and "contour" in styles and not model.additive):
        axes = draw_contour(scenes[0], given)
    else:
        terms = model.additive and inputs > 1 and style is None and not scenes[0].is_slope
        axes = new_axes(given, inputs)
        _draw_panels(axes, scenes, terms, model.by)
        if len(scenes) <= _MOST_BANDS:
            title = model.by and ", ".join(filter(None, [model.by, scenes[0].band_name]))
            _add_legend(axes[0], title, below=given is None)
    if given is None:
        caption = model.describe(Format.CAPTION)
        axes[0].figure.suptitle(caption, size="medium", color="0.35", wrap=True, parse_math=False)
    return axes[0] if len(axes) == 1 else np.array(axes, dtype=object)


def _draw_panels(axes: list[Axes], scenes: list[Scene], terms: bool, by: str | None) -> None:
    few = len(scenes) <= _MOST_BANDS
    for number, scene in enumerate(scenes):
        colour = BLUE if by is None else f"C{number}"
        panels = _terms(scene) if terms else _slices(scene)
        for j, (ax, (x, band, y)) in enumerate(zip(axes, panels, strict=True)):
            _draw_curve(ax, scene, x, band, colour, shaded=few)
            if y is not None and few:
                draw_rows(ax, scene, j, y, GREY if by is None else colour)

    first = scenes[0]
    for ax, (name, time) in zip(axes, first.model.inputs.items(), strict=True):
        name_axis(ax.xaxis, name, time)
        name_axis(ax.yaxis, f"effect on {first.model.response}" if terms else first.quantity)
        if first.is_slope or terms:
            ax.axhline(0, color="0.4", linewidth=0.8, linestyle="--", zorder=1)


def _add_legend(ax: Axes, title: str | None, below: bool) -> None:
    """Below a figure of our own, where it hides nothing; otherwise within the axes."""
    entries = {label: handle for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)}
    place: dict[str, Any] = {"loc": "outside lower center", "ncols": 6, "frameon": False}
    legend = (ax.figure if below else ax).legend(
        entries.values(),
        entries.keys(),
        title=title,
        fontsize="small",
        title_fontsize="small",
        **(place if below else {}),
    )
    for text in (*legend.get_texts(), legend.get_title()):
        text.set_parse_math(False)


def _draw_curve(
    ax: Axes, scene: Scene, x: Column, band: list[Array], colour: str, shaded: bool
) -> None:
    fit, lower, upper = band
    places = on_axis(x)
    ax.plot(places, fit, color=colour, linewidth=1.8, zorder=3, label=scene.label or "fit")
    if shaded and scene.band_name:
        label = scene.band_name if scene.label is None else None
        ax.fill_between(places, lower, upper, color=colour, alpha=0.2, linewidth=0, label=label)


# Along one input: the places, the curve with its band, and the height of each row.
_Panel = tuple[Column, list[Array], Array | None]


def _slices(scene: Scene) -> list[_Panel]:
    """The curve along each input, with the others at their means."""
    facts, kinds = scene.inputs, scene.model.inputs
    steps = scene.steps(_CURVE_POINTS if len(facts) == 1 else _SLICE_POINTS)
    values = np.repeat([[own["mean"]] for own in facts], len(facts) * steps, axis=1)
    parts = [slice(j * steps, (j + 1) * steps) for j in range(len(facts))]
    for j, own in enumerate(facts):
        values[j, parts[j]] = np.linspace(own["min"], own["max"], steps)
    inputs = [Column(name, values[j], time) for j, (name, time) in enumerate(kinds.items())]
    curve = scene.model.evaluate("curve", Rows(inputs), {**scene.options, "grid": None})
    band = [curve.find(name) for name in _BAND_COLUMNS]
    y = None if scene.is_slope else scene.y
    return [
        (x._replace(values=x.values[part]), [column[part] for column in band], y)
        for x, part in zip(inputs, parts, strict=True)
    ]


def _terms(scene: Scene) -> list[_Panel]:
    """Each term, with the partial residuals: the term plus each row's residual."""
    terms = scene.model.evaluate("terms", None, scene.options)
    panels: list[_Panel] = []
    for j, name in enumerate(scene.model.inputs):
        x = terms.column(terms.names.index(name))
        band = [terms.find(f"{name}_{column}") for column in _BAND_COLUMNS]
        partial = None
        if scene.y is not None:
            partial = np.interp(scene.x[j].values, x.values, band[0]) + scene.residuals
        panels.append((x, band, partial))
    return panels
