"""The peers in Python, which answer requests as those of peers.R do. Their only task is to fit."""

import sys
import time
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV
from statsmodels.nonparametric.kernel_regression import KernelReg

Array = NDArray[np.float64]


def gaussian_process(x: Array, y: Array, at: Array) -> Array:
    kernel = 1.0 * kernels.RBF() + kernels.WhiteKernel()
    model = GaussianProcessRegressor(kernel, normalize_y=True).fit(x, y)
    return np.asarray(model.predict(at, return_std=True)[0])


def ridge_by_cv(x: Array, y: Array, at: Array) -> Array:
    grid = {"alpha": [1e-3, 1e-2, 1e-1, 1], "gamma": [3, 10, 30, 100]}
    return np.asarray(GridSearchCV(KernelRidge(kernel="rbf"), grid, cv=10).fit(x, y).predict(at))


def local_linear_by_loo(x: Array, y: Array, at: Array) -> Array:
    return np.asarray(KernelReg(y, x, "c" * x.shape[1], bw="cv_ls").fit(at)[0])


Peer = Callable[[Array, Array, Array], Array]
PEERS: dict[str, Peer] = {
    "sklearn-gp": gaussian_process,
    "sklearn-cv": ridge_by_cv,
    "statsmodels-loo": local_linear_by_loo,
}


def time_once(peer: Peer, data_path: str, at_path: str, fit_path: str) -> tuple[float, float]:
    started = time.perf_counter()
    data, at = (pd.read_csv(path).to_numpy() for path in (data_path, at_path))
    loaded = time.perf_counter()
    fit = peer(data[:, :-1], data[:, -1], at)
    finished = time.perf_counter()
    fit.tofile(fit_path)
    return finished - started, finished - loaded


def main() -> None:
    warnings.simplefilter("ignore")
    while request := sys.stdin.readline():
        peer, _, data_path, at_path, fit_path, budget = request.split("\t")
        print(flush=True)
        sys.stdin.readline()
        runs: list[tuple[float, float]] = []
        while sum(from_file for from_file, _ in runs) < float(budget):
            runs.append(time_once(PEERS[peer], data_path, at_path, fit_path))
        print(*np.median(runs, axis=0), flush=True)


if __name__ == "__main__":
    main()
