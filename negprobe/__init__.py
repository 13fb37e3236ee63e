"""negprobe shows how a machine-translation model handles negation.

The names exported here and those in `negprobe.protocols` are the public API.
"""

import importlib
from typing import TYPE_CHECKING

from negprobe.errors import NegprobeError, NegprobeWarning
from negprobe.version import __version__

if TYPE_CHECKING:
    from negprobe import scope
    from negprobe.api.audit import Audit, audit
    from negprobe.api.check import Check, check
    from negprobe.api.compare import compare
    from negprobe.api.contrast import contrast
    from negprobe.api.detect import detect
    from negprobe.api.evaluate import evaluate
    from negprobe.api.results import Run, load, plot
    from negprobe.api.run import perturb, run
    from negprobe.api.table import table
    from negprobe.api.translate import translate
    from negprobe.training.augmentation.augment import augment
    from negprobe.training.train import train

# Each name is imported on first use, so that a plugin or `negprobe --help` doesn't wait for pandas.
# It is in the module of its own name under `api`, unless it is listed here.
_MODULES = {
    "Audit": "audit",
    "Check": "check",
    "Run": "results",
    "load": "results",
    "plot": "results",
    "perturb": "run",
}

__all__ = [
    "Audit",
    "Check",
    "NegprobeError",
    "NegprobeWarning",
    "Run",
    "__version__",
    "audit",
    "augment",
    "check",
    "compare",
    "contrast",
    "detect",
    "evaluate",
    "load",
    "perturb",
    "plot",
    "run",
    "scope",
    "table",
    "train",
    "translate",
]


def __getattr__(name: str) -> object:
    if name == "scope":
        return importlib.import_module("negprobe.scope")
    if name == "augment":
        return importlib.import_module("negprobe.training.augmentation.augment").augment
    if name == "train":
        return importlib.import_module("negprobe.training.train").train
    if name not in __all__:
        raise AttributeError(f"module 'negprobe' has no attribute {name!r}")
    return getattr(importlib.import_module(f"negprobe.api.{_MODULES.get(name, name)}"), name)


def __dir__() -> list[str]:
    return __all__
