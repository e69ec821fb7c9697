"""What the plots share: the rows to show, axes, and dots."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from numpy.typing import NDArray

from lissom._columns import Column
from lissom._library import Array
from lissom._model import Model
from lissom._rows import Rows
from lissom._times import Time, times_of

BLUE, GREY, RED = "#0b4a8f", "#6b7580", "#c8321e"
_MOST_DOTS, _MOST_VECTOR_DOTS = 50_000, 5000
_PANELS_ACROSS = 3


@dataclass(eq=False)
class Scene:
    """An ungrouped model, with the rows that it used if they are at hand."""

    model: Model
    options: Mapping[str, Any]
    label: str | None
    x: list[Column]
    y: Array | None
    residuals: Array
    aside: NDArray[np.bool_]

    @classmethod
    def of_each_group(
        cls, model: Model, rows: Rows | None, options: Mapping[str, Any]
    ) -> list[Self]:
        if model.by is None:
            return [cls._of(model, None, rows, options)]
        if rows is not None and rows.groups is None:
            raise ValueError(f"X has no column '{model.by}', which gives each row's group")
        failed = model.failures()
        return [
            cls._of(model.group(number), label, _rows_of_group(rows, label), options)
            for number, label in enumerate(model.labels)
            if label not in failed
        ]

    @classmethod
    def _of(
        cls, model: Model, label: str | None, rows: Rows | None, options: Mapping[str, Any]
    ) -> Self:
        if rows is None or rows.response is None:
            return cls(model, options, label, [], None, np.empty(0), np.empty(0, bool))
        found = model.evaluate("residuals", rows, {"threads": options["threads"]})
        aside = found.find("aside") == 1 if "aside" in found.names else np.zeros(len(rows), bool)
        residuals = found.find("residual")
        # Many rows are thinned at even steps, but for those that stray furthest.
        used = np.flatnonzero(found.find("weight") > 0)
        furthest = used[np.argsort(-np.abs(residuals[used]))[: _MOST_DOTS // 1000]]
        step = max(1, math.ceil(len(used) / _MOST_DOTS))
        shown = np.union1d(np.union1d(used[::step], furthest), np.flatnonzero(aside))
        x = [column._replace(values=column.values[shown]) for column in rows.inputs]
        y = rows.response.values[shown]
        return cls(model, options, label, x, y, residuals[shown], aside[shown])

    @cached_property
    def inputs(self) -> list[dict[str, Any]]:
        """The summary's facts of each input."""
        return list(self.model.summary()["inputs"])

    @property
    def is_slope(self) -> bool:
        return bool(self.options.get("deriv"))

    @property
    def quantity(self) -> str:
        """What the curve measures."""
        if not self.is_slope:
            return self.model.response
        names, along = list(self.model.inputs), str(self.options.get("along") or 1)
        own = self.inputs[names.index(along) if along in names else int(along) - 1]
        unit = (self.options.get("time_unit") or own["time"]["unit"]) if "time" in own else None
        return f"slope of {self.model.response} per {unit or own['name']}"

    @property
    def band_name(self) -> str:
        interval = (self.options.get("interval") or "simultaneous").lower()
        level = self.options.get("level") or 0.95
        return "" if interval == "none" else f"{100 * level:g}% {interval} band"

    def steps(self, default: int) -> int:
        return int(self.options.get("grid") or default)


def _rows_of_group(rows: Rows | None, label: str) -> Rows | None:
    if rows is None or rows.groups is None or label not in rows.groups.labels:
        return None
    own = rows.groups.numbers == rows.groups.labels.index(label)
    response, weights = (
        None if column is None else column._replace(values=column.values[own])
        for column in (rows.response, rows.weights)
    )
    return Rows([x._replace(values=x.values[own]) for x in rows.inputs], None, response, weights)


def new_axes(given: object, count: int, *, solid: bool = False) -> list[Axes]:
    """The axes that the user gave, or else those of a new figure."""
    if given is not None:
        axes = list(np.ravel(np.array(given, dtype=object)))
        if len(axes) != count or not all(isinstance(ax, Axes) for ax in axes):
            raise ValueError(f"this plot has {count} panel(s): ax must give as many axes")
        return axes

    from matplotlib import pyplot

    across = 2 if count == 4 else min(count, _PANELS_ACROSS)
    down = math.ceil(count / across)
    size = (7.0, 4.6) if count == 1 else (max(9.0, 3.2 * across), 1.2 + 2.8 * down)
    figure = pyplot.figure(figsize=size, layout="constrained")
    axes = []
    for place in range(1, count + 1):
        shared = axes[0] if axes else None
        ax = figure.add_subplot(
            down, across, place, sharey=shared, projection="3d" if solid else None
        )
        ax.spines[["top", "right"]].set_visible(False)
        axes.append(ax)
    return axes


def on_axis(column: Column) -> NDArray[Any]:
    """Dates as datetime64, so that they share an axis with the user's own."""
    return times_of(column.values, Time.CIVIL if column.time else Time.NONE)


def name_axis(axis: Axis, name: str, time: Time = Time.NONE) -> None:
    axis.set_label_text(f"{name} (UTC)" if time == Time.UTC else name, parse_math=False)
    if time:
        locator = dates.AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
        concise = dates.ConciseDateFormatter(locator)  # type: ignore[no-untyped-call]
        if time == Time.OF_DAY:
            concise.show_offset, concise.zero_formats = False, concise.formats
        axis.set_major_locator(locator)
        axis.set_major_formatter(concise)


def dot_style(count: int) -> dict[str, Any]:
    """Dots become smaller and paler as rows are added."""
    crowding = max(1.0, count / 300)
    return {
        "s": max(1.5, 14 / crowding**0.5),
        "alpha": max(0.15, 0.55 / crowding**0.25),
        "linewidths": 0,
        "rasterized": count > _MOST_VECTOR_DOTS,
    }


def draw_rows(ax: Axes, scene: Scene, j: int, y: Array, colour: str) -> None:
    """Rows set aside are crosses, or triangles at the edge if they would flatten the picture."""
    x, aside = on_axis(scene.x[j]), scene.aside
    label = "data" if scene.label is None else None
    ax.scatter(x[~aside], y[~aside], color=colour, label=label, zorder=0.9, **dot_style(len(y)))
    if aside.all() or not aside.any():
        return
    margin = np.ptp(y[~aside]) / 3
    low, high = y[~aside].min() - margin, y[~aside].max() + margin
    label = "set aside" if scene.label is None else None
    for marker, chosen in (("x", (low <= y) & (y <= high)), ("v", y < low), ("^", y > high)):
        if (marked := aside & chosen).any():
            name = label and (label if marker == "x" else f"{label}, off the scale")
            heights = np.clip(y[marked], low, high)
            own = RED if scene.label is None else colour
            ax.scatter(x[marked], heights, s=22, color=own, marker=marker, label=name, linewidths=1)
