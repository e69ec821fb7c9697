"""Plots of two inputs: a contour map, and a surface."""

from typing import Any

import numpy as np
from matplotlib import colormaps, dates
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize

from lissom._canvas import RED, Scene, dot_style, name_axis, new_axes, on_axis
from lissom._columns import Column
from lissom._library import Array

_MAP_STEPS, _SURFACE_STEPS, _LEVELS = 61, 41, 12
_MOST_DOTS = 1000


def _coordinates(column: Column) -> Array:
    """Numbers, since neither contours nor 3D axes take dates."""
    return np.asarray(dates.date2num(on_axis(column))) if column.time else column.values  # type: ignore[no-untyped-call]


def _field(scene: Scene, steps: int) -> list[Array]:
    """Both inputs, the fit and the band's half-width, each on a square grid."""
    steps = scene.steps(steps)
    curve = scene.model.evaluate("curve", None, {**scene.options, "grid": steps})
    half_width = (curve.find("upper") - curve.find("lower")) / 2
    columns = (*(_coordinates(curve.column(j)) for j in (0, 1)), curve.find("fit"), half_width)
    return [values.reshape(steps, steps) for values in columns]


def _dots(scene: Scene) -> list[tuple[list[Array], dict[str, Any]]]:
    """The places and heights of the kept rows and of those set aside, each with their style."""
    if scene.y is None or scene.is_slope:
        return []
    kept = np.flatnonzero(~scene.aside)
    kept = kept[:: 1 + len(kept) // _MOST_DOTS]
    columns = [*map(_coordinates, scene.x), scene.y]
    return [
        ([values[kept] for values in columns], {**dot_style(3 * len(kept)), "color": "black"}),
        ([values[scene.aside] for values in columns], {"color": RED, "marker": "x", "s": 22}),
    ]


def _name_axes(ax: Axes, scene: Scene) -> None:
    for axis, (name, time) in zip((ax.xaxis, ax.yaxis), scene.model.inputs.items(), strict=True):
        name_axis(axis, name, time)


def _add_scale(ax: Axes, colours: ScalarMappable, title: str, pad: float = 0.03) -> None:
    ax.figure.colorbar(colours, ax=ax, pad=pad).set_label(title, parse_math=False)


def draw_contour(scene: Scene, given: object) -> list[Axes]:
    """The fit and, unless a single axes was given, the band's half-width beside it."""
    a, b, fit, half_width = _field(scene, _MAP_STEPS)
    maps = [(fit, "viridis", scene.quantity)]
    if scene.band_name and not isinstance(given, Axes):
        maps.append((half_width, "Oranges", f"half-width of the {scene.band_name}"))
    axes = new_axes(given, len(maps))
    for ax, (values, palette, title) in zip(axes, maps, strict=True):
        filled = ax.contourf(a, b, values, levels=_LEVELS, cmap=palette)
        ax.contour(filled, colors="white", linewidths=0.4)
        for (x, y, _), style in _dots(scene):
            ax.scatter(x, y, **style)
        _name_axes(ax, scene)
        _add_scale(ax, filled, title)
    return axes


def draw_surface(scene: Scene, given: object) -> list[Axes]:
    """The fit as the height, and the band's half-width as the colour."""
    a, b, fit, half_width = _field(scene, _SURFACE_STEPS)
    ax: Any = new_axes(given, 1, solid=True)[0]
    if ax.name != "3d":
        raise ValueError("a surface needs axes made with projection='3d'")
    shade = half_width if scene.band_name else fit
    scale = ScalarMappable(Normalize(np.nanmin(shade), np.nanmax(shade)), colormaps["Oranges"])
    ax.plot_surface(a, b, fit, facecolors=scale.to_rgba(shade), shade=True, linewidth=0)
    ax.computed_zorder = False  # Otherwise the surface hides every dot, even those above it.
    for places, style in _dots(scene)[:1]:
        ax.scatter(*places, **style, zorder=3)
    _name_axes(ax, scene)
    name_axis(ax.zaxis, scene.quantity)
    title = f"half-width of the {scene.band_name}" if scene.band_name else scene.quantity
    _add_scale(ax, scale, title, pad=0.1)
    return [ax]
