"""The table of jobs. A new benchmark is one more row of JOBS."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Curve:
    """A true mean over the unit cube; `mean` takes one array for each input."""

    name: str
    mean: Callable[..., Array]
    inputs: int = 1


@dataclass(frozen=True)
class Design:
    """Where the rows lie; `place` maps uniform numbers to inputs."""

    name: str
    place: Callable[[Array], Array]


@dataclass(frozen=True)
class Job:
    """One data set, fitted by Lissom with `options` and by each of `peers` (named in peers.R)."""

    topic: str
    curve: Curve
    design: Design
    rows: int
    peers: tuple[str, ...]
    options: Mapping[str, str] = field(default_factory=dict)
    fronts: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        size = f"{self.rows:.0e}".replace("e+0", "e")
        return f"{self.topic} {self.curve.name} {self.design.name} {size}"


WAVE = Curve("wave", lambda x: np.sin(4 * np.pi * x))
PEAK = Curve("peak", lambda x: x + 1.5 * np.exp(-0.5 * ((x - 0.4) / 0.04) ** 2))
STEP = Curve("step", lambda x: np.tanh(20 * (x - 0.6)))
HILL = Curve("hill", lambda u, v: u * v + 2 * np.exp(-8 * (u - 0.4) ** 2 - 12 * (v - 0.6) ** 2), 2)
SUM = Curve("sum", lambda t, u, v, *idle: np.sin(2 * np.pi * t) + 4 * (u - 0.4) ** 2 - v, 12)

EVEN = Design("even", lambda uniform: uniform)
SKEWED = Design("skewed", lambda uniform: uniform**3)

LSSVM = {"smoother": "lssvm"}
LOCAL = {"smoother": "local-poly"}
ADDITIVE = {"additive": "true"}
PLUG_IN = LOCAL | {"tune": "plugin"}

PACKAGES = ("Python", "R", "Octave")

JOBS = (
    Job("auto", WAVE, EVEN, 200, ("gam", "bam"), fronts=PACKAGES),
    Job("auto", WAVE, EVEN, 10**3, ("gam", "bam")),
    Job("auto", PEAK, EVEN, 10**3, ("gam", "bam"), fronts=PACKAGES),
    Job("auto", STEP, SKEWED, 10**4, ("gam", "bam")),
    Job("auto", PEAK, EVEN, 10**5, ("bam",), fronts=PACKAGES),
    Job("auto", PEAK, EVEN, 10**6, ("bam",), fronts=PACKAGES),
    Job("auto", HILL, EVEN, 10**3, ("gam", "bam")),
    Job("lssvm", WAVE, EVEN, 10**3, ("gam", "bam"), LSSVM),
    Job("lssvm", PEAK, EVEN, 10**3, ("gam", "bam"), LSSVM),
    Job("lssvm", STEP, EVEN, 10**3, ("gam", "bam"), LSSVM),
    Job("lssvm", PEAK, SKEWED, 10**3, ("gam", "bam"), LSSVM),
    Job("lssvm", PEAK, EVEN, 10**4, ("gam", "bam"), LSSVM),
    Job("lssvm", PEAK, EVEN, 10**5, ("bam",), LSSVM),
    Job("lssvm", WAVE, EVEN, 10**6, ("bam",), LSSVM),
    Job("lssvm", PEAK, EVEN, 10**6, ("bam",), LSSVM),
    Job("lssvm", STEP, EVEN, 10**6, ("bam",), LSSVM),
    Job("lssvm", PEAK, SKEWED, 10**6, ("bam",), LSSVM),
    Job("lssvm", PEAK, EVEN, 10**7, ("bam",), LSSVM),
    Job("lssvm", HILL, EVEN, 10**3, ("gam", "bam"), LSSVM),
    Job("lssvm", HILL, EVEN, 10**5, ("bam",), LSSVM),
    Job("local", PEAK, EVEN, 10**3, ("gam",), LOCAL),
    Job("local", PEAK, SKEWED, 10**6, ("bam",), LOCAL),
    Job("local", HILL, EVEN, 10**5, ("bam",), LOCAL),
    Job("additive", SUM, EVEN, 300, ("gam",), ADDITIVE),
    Job("additive", SUM, SKEWED, 10**4, ("bam",), ADDITIVE),
    Job("additive", SUM, EVEN, 10**6, ("bam",), ADDITIVE),
    Job("plugin", WAVE, EVEN, 10**6, ("locpoly",), PLUG_IN),
)
