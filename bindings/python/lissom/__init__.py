"""Nonparametric regression with honest uncertainty.

model = lissom.Smoother().fit(x, y)
band = model.band(x_new)
model.plot()
"""

from typing import TYPE_CHECKING

from lissom._library import VERSION as __version__
from lissom._model import Summary
from lissom._plugin import Design

__all__ = ["Design", "Smoother", "Summary", "__version__", "load"]

if TYPE_CHECKING:
    from lissom._smoother import Smoother, load
else:

    def __getattr__(name: str) -> object:
        """Put off importing scikit-learn, which takes a second, until it is needed."""
        if name not in __all__:
            raise AttributeError(f"module 'lissom' has no attribute {name!r}")
        from lissom import _smoother

        return getattr(_smoother, name)

    def __dir__() -> list[str]:
        return __all__
