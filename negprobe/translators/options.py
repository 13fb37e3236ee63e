"""What the user says about the translator."""

import math
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypedDict

from negprobe import defaults
from negprobe.errors import NegprobeError, unknown
from negprobe.files import user_path
from negprobe.protocols import Translator
from negprobe.translators.model_files import is_sockeye, training_facts

if TYPE_CHECKING:
    from negprobe.reading.inputs import Sentences

MAX_BEAM = 64
MAX_BATCH_SIZE = 4096
MAX_WORKERS = 1024
DEVICES = ("auto", "cpu", "cuda")
DTYPES = ("float32", "float16", "bfloat16", "int8")
OWN_BACKENDS = ("ctranslate2", "sockeye", "transformers")
SOCKEYE_OPTIONS = ["preprocess", "target_preprocess", "sockeye_python"]

Function = Callable[[list[str]], Iterable[str]]
Model = str | os.PathLike[str] | Translator | Function


class ModelKeywords(TypedDict, total=False):
    """The fields of `ModelOptions`, as the public functions take them."""

    model: Model | None
    backend: str
    beam: int
    device: str
    prefix: str | None
    batch_size: int | None
    timeout: float | None
    preprocess: str | None
    target_preprocess: str | None
    sockeye_python: str | os.PathLike[str] | None
    command: str | None
    sources: "Sentences | None"
    translations: "Sentences | None"
    dtype: str
    no_cache: bool
    resume: bool
    workers: int | None
    ray_address: str | None
    keep_tokens: bool


@dataclass(frozen=True)
class ModelOptions:
    model: Model | None = None
    backend: str = "auto"
    beam: int = defaults.BEAM
    device: str = "auto"
    prefix: str | None = None
    batch_size: int | None = None
    timeout: float | None = None
    preprocess: str | None = None
    target_preprocess: str | None = None
    sockeye_python: str | os.PathLike[str] | None = None
    command: str | None = None
    sources: "Sentences | None" = None
    translations: "Sentences | None" = None
    dtype: str = "float32"
    no_cache: bool = False
    resume: bool = False
    workers: int | None = None
    ray_address: str | None = None
    keep_tokens: bool = False
    encoding: str | None = None
    """The command's --encoding, which also describes the files of `sources` and `translations`."""

    def __post_init__(self) -> None:
        for flag, value, most in [
            ("--beam", self.beam, MAX_BEAM),
            ("--batch-size", self.batch_size, MAX_BATCH_SIZE),
            ("--workers", self.workers, MAX_WORKERS),
        ]:
            if value is not None and not 1 <= value <= most:
                raise NegprobeError(f"{flag} is {value}; give a number from 1 to {most}")
        require_positive("--timeout", self.timeout)
        if self.device not in DEVICES:
            raise unknown("device", self.device, DEVICES)
        if self.dtype not in DTYPES:
            raise unknown("dtype", self.dtype, DTYPES)
        if (self.sources is None) != (self.translations is None):
            raise NegprobeError("--sources and --translations go together; give both files")
        if self.command is not None and self.translations is not None:
            raise NegprobeError("--command and --translations are two translators; give one")
        if self.resume and self.no_cache:
            raise NegprobeError("--resume reads the cache, which --no-cache forbids; give one")

    @property
    def has_own_backend(self) -> bool:
        """Whether a folder would be run by negprobe's own code, and not by a plugin."""
        return self.backend in {"auto", *OWN_BACKENDS}

    @property
    def is_external(self) -> bool:
        """Whether a program or files translate, so that `model` is only a name for them."""
        return self.command is not None or self.translations is not None

    @property
    def uses_ray(self) -> bool:
        return self.ray_address is not None or (self.workers or 1) > 1

    @property
    def takes_tokens(self) -> bool:
        """Whether the model is to get tokenised text as it is, as some of Sockeye's must."""
        if self.keep_tokens:
            return True
        folder = user_path(self.model) if isinstance(self.model, str | os.PathLike) else None
        if not folder or self.is_external or not os.path.isdir(folder) or not is_sockeye(folder):  # noqa: PTH112
            return False
        recorded = training_facts(folder, str(self.model)).get("preprocess", "words")
        return is_for_tokens(self.preprocess or recorded)

    def refuse(self, names: list[str], translator: str) -> None:
        """An option that is silently ignored would leave the user wrong about the run."""
        for name in names:
            if getattr(self, name) != getattr(ModelOptions, name):
                flag = "--" + name.replace("_", "-")
                raise NegprobeError(f"{flag} has no effect on {translator}; drop it")


def is_for_tokens(preprocess: str | None) -> bool:
    return (preprocess or "").startswith(("words", "bpe"))


def require_positive(flag: str, value: float | None) -> None:
    if value is not None and not 0 < value < math.inf:
        raise NegprobeError(f"{flag} is {value}; give a number above 0")
