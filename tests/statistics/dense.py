"""The estimators written out as plain dense algebra: the answers that the library must match."""

import numpy as np


def as_table(x):
    return np.asarray(x, float).reshape(len(x), -1)


def kernel_matrix(kernel, a, b, h):
    a, b = as_table(a) / h, as_table(b) / h
    if kernel == "linear":
        return a @ b.T
    inputs = a.shape[1]
    s = sum(np.subtract.outer(a[:, j], b[:, j]) ** 2 for j in range(inputs))
    if kernel.startswith("matern"):
        r = np.sqrt(int(kernel[6]) * s)
        return (1 + r + (kernel == "matern52") * r * r / 3) * np.exp(-r)
    peak = 1 if kernel == "rbf" else (2 * np.pi) ** (-inputs / 2)
    return peak * np.exp(-s / 2) * ((inputs + 2 - s) / 2 if kernel == "gauss4" else 1)


def lssvm_rows(x, at, h, gamma, kernel="gauss", w=None):
    """Universal kriging with a constant mean, which is the LS-SVM system solved for l(x)."""
    w = np.ones(len(x)) if w is None else w
    covariance = kernel_matrix(kernel, x, x, h) + np.diag(1 / (gamma * w))
    solved = np.linalg.solve(covariance, np.c_[np.ones(len(x)), kernel_matrix(kernel, x, at, h)])
    mean, rows = solved[:, 0] / solved[:, 0].sum(), solved[:, 1:].T
    return rows + np.outer(1 - rows.sum(axis=1), mean)


def reml(x, y, h, gamma, kernel="gauss"):
    """Minus twice the likelihood of the contrasts of y, at the best scale."""
    contrasts = np.linalg.qr(np.ones((len(y), 1)), mode="complete")[0][:, 1:]
    shape = contrasts.T @ (np.eye(len(y)) + gamma * kernel_matrix(kernel, x, x, h)) @ contrasts
    z, freedom = contrasts.T @ y, len(y) - 1
    scale = z @ np.linalg.solve(shape, z) / freedom
    return freedom * (np.log(2 * np.pi * scale) + 1) + np.linalg.slogdet(shape)[1]


def criterion(name, smoother, y, w=1):
    errors, n, df = np.sqrt(w) * (y - smoother @ y), len(y), np.trace(smoother)
    if name == "loo":
        return np.mean((errors / (1 - np.diag(smoother))) ** 2)
    if name == "gcv":
        return np.mean(errors**2) * (n / (n - df)) ** 2
    return np.log(np.mean(errors**2)) + 1 + 2 * (df + 1) / (n - df - 2)


def sample(seed, rows, inputs=1, skew=1.0, noise=0.3):
    rng = np.random.default_rng(seed)
    x = rng.random((rows, inputs)) ** skew
    return x, np.cos(5 * x + 1).sum(axis=1) + x[:, 0] * x[:, -1] + rng.normal(0, noise, rows)
