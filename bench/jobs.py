"""The table of jobs. A new benchmark is one more row of TOPICS."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

SIZES = (200, 10**4, 10**6)


@dataclass(frozen=True)
class Source:
    """Simulated rows: a true mean over the unit cube, and inputs that are uniform ** `skew`."""

    name: str
    mean: Callable[..., Array]
    inputs: int = 1
    skew: float = 1
    noise: str = "normal"
    groups: int = 0


@dataclass(frozen=True)
class Topic:
    """What is timed, as in time_call.c, with `options` as "name=value ..."."""

    name: str
    source: Source
    options: str = ""
    peers: tuple[str, ...] = ()
    task: str = "fit"
    sizes: tuple[int, ...] = SIZES
    packages: bool = False


@dataclass(frozen=True)
class Job:
    topic: Topic
    rows: int

    @property
    def size(self) -> str:
        return f"{self.rows:.0e}".replace("e+0", "e") if self.rows >= 1000 else str(self.rows)

    @property
    def name(self) -> str:
        return f"{self.topic.name} {self.size}"

    @property
    def options(self) -> list[list[str]]:
        return [option.split("=") for option in self.topic.options.split()]

    @property
    def points(self) -> int:
        return 10**6 if self.topic.task == "predict" else 200


def ripple(x: Array) -> Array:
    return np.asarray(2 * np.exp(-2 * x) * np.cos(14 * x))


def shelf(x: Array) -> Array:
    return np.arctan(25 * (x - 0.35)) - x**2


def dome(u: Array, v: Array) -> Array:
    return np.asarray(u * v + 2 * np.exp(-8 * (u - 0.4) ** 2 - 12 * (v - 0.6) ** 2))


def twist(u: Array, v: Array, w: Array) -> Array:
    return np.sin(3 * u + 2 * v * w) + (v - w) ** 2


def terms(t: Array, u: Array, v: Array, *idle: Array) -> Array:
    return np.sin(2 * np.pi * t) + 4 * (u - 0.4) ** 2 - v


def tangle(a: Array, b: Array, c: Array, d: Array, e: Array, *idle: Array) -> Array:
    return np.cos(3 * a * b) + 2 * c * (1 - d) + np.exp(-3 * e)


RIPPLE = Source("ripple", ripple)
SHELF = Source("shelf", shelf, skew=2)
LINE = Source("line", lambda x: 1 - 2 * x)
GROSS = Source("gross", ripple, noise="gross")
SERIAL = Source("serial", ripple, noise="serial")
VARYING = Source("varying", ripple, noise="varying")
GROUPS = Source("groups", ripple, groups=50)
DOME = Source("dome", dome, 2)
TWIST = Source("twist", twist, 3)
TERMS = Source("terms", terms, 12)
TANGLE = Source("tangle", tangle, 8)

# Peers are named in peers.R and peers.py, the likely fastest first.
MGCV = ("bam", "gam")
LSSVM = "smoother=lssvm"
LOCAL = "smoother=local-poly"

TOPICS = (
    Topic("default", RIPPLE, "", MGCV, packages=True),
    Topic("default skewed", SHELF, "", MGCV),
    Topic("default 2 inputs", DOME, "", MGCV),
    Topic("default 3 inputs", TWIST, "", MGCV),
    Topic("default 8 inputs", TANGLE, "", ("sklearn-gp",), sizes=(200, 10**4)),
    Topic("additive 12 inputs", TERMS, "additive=true", MGCV),
    Topic("50 groups", GROUPS, "", MGCV, sizes=SIZES[1:], packages=True),
    # Noise.
    Topic("outliers found", GROSS, "", ("bam-scat",)),
    Topic("outliers huber", GROSS, f"{LSSVM} robust=huber", ("bam-scat",)),
    Topic("serial found", SERIAL, "", ("bam-ar1",)),
    Topic("varying variance found", VARYING, "", ("gam-gaulss",)),
    # Smoothers and kernels.
    Topic("lssvm", RIPPLE, LSSVM, MGCV),
    Topic("lssvm 2 inputs", DOME, LSSVM, MGCV),
    Topic("lssvm gauss4", RIPPLE, "kernel=gauss4", MGCV),
    Topic("lssvm matern32", RIPPLE, "kernel=matern32", ("bam-matern32",)),
    Topic("lssvm matern52", SHELF, "kernel=matern52", ("bam-matern52",)),
    Topic("lssvm linear", LINE, "kernel=linear", ("lm",)),
    Topic("local-poly", SHELF, LOCAL, (*MGCV, "locfit")),
    Topic("local-poly 2 inputs", DOME, LOCAL, (*MGCV, "locfit")),
    Topic("local-poly 3 inputs", TWIST, LOCAL, (*MGCV, "locfit")),
    Topic("local-poly cubic", RIPPLE, f"{LOCAL} degree=3", ("locfit-cubic",)),
    Topic("local-poly epanechnikov", RIPPLE, f"{LOCAL} kernel=epanechnikov", ("locfit-epan",)),
    Topic("local-poly tricube 2 inputs", DOME, f"{LOCAL} kernel=tricube", ("locfit-tcub",)),
    Topic("nadaraya-watson", RIPPLE, "smoother=nadaraya-watson", ("locfit-constant",)),
    Topic("priestley-chao", RIPPLE, "smoother=priestley-chao"),
    # Criteria and searches.
    Topic("gcv", RIPPLE, "tune=gcv", ("bam-gcv", "gam-gcv")),
    Topic("aicc", RIPPLE, "tune=aicc"),
    Topic("loo", RIPPLE, "tune=loo"),
    Topic("loo local-poly", RIPPLE, f"{LOCAL} tune=loo", ("statsmodels-loo",)),
    Topic("cv", RIPPLE, "tune=cv", ("sklearn-cv",)),
    Topic("robust-cv", GROSS, "tune=robust-cv"),
    Topic("block-cv", SERIAL, "tune=block-cv"),
    Topic("plugin", RIPPLE, f"{LOCAL} tune=plugin", ("locfit-dpill",)),
    Topic(
        "plugin no band",
        RIPPLE,
        f"{LOCAL} tune=plugin interval=none",
        ("locpoly",),
        sizes=SIZES[2:],
    ),
    Topic("csa", RIPPLE, f"{LSSVM} search=csa"),
    # Bands.
    Topic("band pointwise", RIPPLE, "interval=pointwise", MGCV),
    Topic("band prediction", RIPPLE, "interval=prediction", MGCV),
    Topic("band slope", RIPPLE, "deriv=1"),
    Topic("band double-smooth", RIPPLE, f"{LSSVM} bias=double-smooth"),
    Topic("band undersmooth", RIPPLE, f"{LSSVM} bias=undersmooth"),
    # Using a model.
    Topic("predict and write", RIPPLE, "interval=pointwise", ("bam",), "predict", (10**4,), True),
    Topic(
        "predict local-poly", RIPPLE, f"{LOCAL} interval=pointwise", ("bam",), "predict", (10**4,)
    ),
    Topic("save and load", RIPPLE, "interval=pointwise", ("bam",), "reload", packages=True),
    Topic("plot", RIPPLE, "", ("bam",), "plot"),
    Topic("plot 2 inputs", DOME, "", ("bam",), "plot", (10**4,)),
)

JOBS = tuple(Job(topic, rows) for topic in TOPICS for rows in topic.sizes)
