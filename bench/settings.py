"""Simulated problems with a known curve. Those named in HELD_OUT play no part in development."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Random = np.random.Generator


def peak(x: Array, centre: float, width: float) -> Array:
    return np.exp(-0.5 * ((x - centre) / width) ** 2)


CURVES: dict[str, Callable[..., Array]] = {
    "flat": lambda x: 0 * x,
    "line": lambda x: 1 - 2 * x,
    "faint": lambda x: 0.12 * np.sin(7 * x),
    "bowl": lambda x: 6 * (x - 0.45) ** 2,
    "wave": lambda x: np.sin(4 * np.pi * x),
    "decay": lambda x: 2.5 * np.exp(-8 * x),
    "peak": lambda x: x + 1.5 * peak(x, 0.4, 0.04),
    "twin": lambda x: 1.5 * peak(x, 0.25, 0.09) + 2 * peak(x, 0.7, 0.03),
    "step": lambda x: np.tanh(20 * (x - 0.6)),
    "hinge": lambda x: 5 * np.maximum(x - 0.55, 0),
    "cusp": lambda x: 2.5 * np.sqrt(np.abs(x - 0.35)),
    "ringing": lambda x: 2 * np.exp(-4 * x) * np.cos(30 * x),
    "quickening": lambda x: np.sin(22 * x**2),
    "log": lambda x: 0.5 * np.log(x + 0.01),
    "cubic": lambda x: 12 * (x - 0.1) * (x - 0.5) * (x - 0.95),
    "ripple": lambda x: 1.5 * x + 0.5 * np.sin(25 * x),
    "lorentz": lambda x: 2 / (1 + ((x - 0.62) / 0.05) ** 2),
    "saturation": lambda x: 2.2 * x / (x + 0.08),
    "gompertz": lambda x: 2 * np.exp(-np.exp(-14 * (x - 0.3))),
    "plateau": lambda x: np.clip(6 * (x - 0.3), 0, 2),
    "sinc": lambda x: 2 * np.sinc(8 * x - 3),
    "growth": lambda x: 0.02 * np.exp(5 * x),
    "dip": lambda x: np.cos(3 * x) - 1.2 * peak(x, 0.8, 0.03),
    "tent": lambda x: 2 - 4 * np.abs(x - 0.7),
    "hill": lambda u, v: u * v + 2 * peak(u, 0.4, 0.25) * peak(v, 0.6, 0.2),
    "ridge": lambda u, v: np.tanh(4 * (u + v - 1)),
    "idle": lambda u, v, w: np.sin(5 * u) + 0 * (v + w),
}
HELD_OUT = {"cubic", "ripple", "lorentz", "saturation", "gompertz", "plateau", "sinc", "growth"}
HELD_OUT |= {"dip", "tent", "ridge"}

DESIGNS: dict[str, Callable[[Random, tuple[int, int]], Array]] = {
    "random": lambda rng, shape: rng.random(shape),
    "even": lambda _, shape: np.linspace(0, 1, shape[0])[:, None],
    "skewed": lambda rng, shape: rng.beta(1, 3, shape) ** 1.2,
}


def autoregressive(rng: Random, x: Array, rho: float) -> Array:
    """Unit variance, correlated in the order of x."""
    steps = rng.standard_normal(len(x))
    for i in range(1, len(steps)):
        steps[i] = rho * steps[i - 1] + np.sqrt(1 - rho * rho) * steps[i]
    return steps[np.argsort(np.argsort(x))]


def spoiled(rng: Random, noise: Array, share: float) -> Array:
    return np.where(rng.random(len(noise)) < share, 30 * rng.standard_normal(len(noise)), noise)


NOISES: dict[str, Callable[[Random, Array], Array]] = {
    "normal": lambda rng, x: rng.standard_normal(len(x)),
    "fan": lambda rng, x: (0.2 + 1.6 * x) * rng.standard_normal(len(x)),
    "burst": lambda rng, x: (0.4 + 1.8 * peak(x, 0.5, 0.15)) * rng.standard_normal(len(x)),
    "serial": lambda rng, x: autoregressive(rng, x, 0.5),
    "sticky": lambda rng, x: autoregressive(rng, x, 0.8),
    "veiled": lambda rng, x: (
        (autoregressive(rng, x, 0.9) + rng.standard_normal(len(x))) / np.sqrt(2)
    ),
    "zigzag": lambda rng, x: autoregressive(rng, x, -0.5),
    "outliers": lambda rng, x: spoiled(rng, rng.standard_normal(len(x)), 0.08),
    "heavy": lambda rng, x: rng.standard_t(3, len(x)) / np.sqrt(3),
    "lopsided": lambda rng, x: rng.gamma(2, np.sqrt(0.5), len(x)) - np.sqrt(2),
    "lognormal": lambda rng, x: (
        (rng.lognormal(size=len(x)) - np.exp(0.5)) / np.sqrt(np.e**2 - np.e)
    ),
    "mixed": lambda rng, x: spoiled(rng, (0.4 + 1.2 * x) * autoregressive(rng, x, 0.5), 0.03),
}


@dataclass(frozen=True)
class Setting:
    curve: str
    rows: int = 200
    sigma: float = 0.3
    noise: str = "normal"
    design: str = "random"

    @property
    def name(self) -> str:
        return f"{self.curve} {self.rows} {self.sigma:g} {self.noise} {self.design}"

    def draw(self, sample: int) -> tuple[Array, Array, Array, Array]:
        """The inputs, the response, points over the inputs' box, and the truth at them."""
        rng = np.random.default_rng([zlib.crc32(self.name.encode()), sample])
        truth = CURVES[self.curve]
        inputs = truth.__code__.co_argcount
        x = DESIGNS[self.design](rng, (self.rows, inputs))
        y = truth(*x.T) + self.sigma * NOISES[self.noise](rng, x[:, 0])
        shares = np.linspace(0, 1, 150)[:, None] if inputs == 1 else rng.random((300, inputs))
        at = x.min(axis=0) + shares * np.ptp(x, axis=0)
        return x, y, at, truth(*at.T)
