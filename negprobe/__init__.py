"""negprobe shows how a machine-translation model handles negation.

The names exported here and those in `negprobe.protocols` are the public API.
"""

import importlib
from typing import TYPE_CHECKING

from negprobe.errors import NegprobeError, NegprobeWarning
from negprobe.version import __version__

if TYPE_CHECKING:
    from negprobe import scope
    from negprobe.auditing import audit
    from negprobe.comparison import compare
    from negprobe.contrastive.pipeline import contrast
    from negprobe.evaluation import evaluate
    from negprobe.lines import detect, translate
    from negprobe.pipeline import perturb, run
    from negprobe.reporting.figures import plot
    from negprobe.results import Run
    from negprobe.storage import load

# Imported on first use, so that a plugin or `negprobe --help` doesn't wait for pandas.
_MODULES = {
    "Run": "results",
    "audit": "auditing",
    "compare": "comparison",
    "contrast": "contrastive.pipeline",
    "detect": "lines",
    "evaluate": "evaluation",
    "load": "storage",
    "perturb": "pipeline",
    "plot": "reporting.figures",
    "run": "pipeline",
    "translate": "lines",
}

__all__ = [
    "NegprobeError",
    "NegprobeWarning",
    "Run",
    "__version__",
    "audit",
    "compare",
    "contrast",
    "detect",
    "evaluate",
    "load",
    "perturb",
    "plot",
    "run",
    "scope",
    "translate",
]


def __getattr__(name: str) -> object:
    if name == "scope":
        return importlib.import_module("negprobe.scope")
    if name not in _MODULES:
        raise AttributeError(f"module 'negprobe' has no attribute {name!r}")
    return getattr(importlib.import_module(f"negprobe.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
