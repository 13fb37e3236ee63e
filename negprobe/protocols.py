"""What plugins implement, and the values that they exchange with the core."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol, runtime_checkable

CueKind = Literal["clausal", "affixal", "lexical", "idiom"]
Span = tuple[int, int]
"""A start and an end in characters, as in a slice."""
Status = Literal["ok", "empty", "too_long", "truncated", "wrong_language", "degenerate"]


@dataclass(frozen=True)
class Cue:
    """A stretch of a sentence that negates or, with the kind `idiom`, only looks as if it did."""

    text: str
    start: int
    end: int
    kind: CueKind


@dataclass(frozen=True)
class Detection:
    cues: tuple[Cue, ...]
    """In order of position. Each part of a split cue (neither … nor) is listed on its own."""
    count: int
    """How many negations the cues amount to. A split cue is one; an idiom is none."""

    @property
    def negated(self) -> bool:
        return self.count > 0


@runtime_checkable
class Detector(Protocol):
    def detect(self, text: str) -> Detection: ...


@dataclass(frozen=True)
class ProbeOptions:
    language: str
    cues: str
    """`not`, `contractions` or `all`."""
    npis: tuple[str, ...]
    seed: int = 0
    """For a perturbation that chooses at random."""


@dataclass(frozen=True)
class Variant:
    """`source` is to be translated and compared with the translation of `original`."""

    original: str
    source: str
    cue_index: int = 0
    distance: int | None = None
    npi: str | None = None
    other_cues: int = 0
    cue: Span | None = field(default=None, compare=False)
    anchor: Span | None = field(default=None, compare=False)
    """Both are places in `original`. `--scope` asks if the anchor is in the scope of the cue."""


@dataclass(frozen=True)
class Skip:
    """Why a sentence, or one of its cues, has no variants."""

    reason: str


@runtime_checkable
class Perturbation(Protocol):
    @property
    def languages(self) -> Collection[str]: ...

    def perturb(self, sentence: str, options: ProbeOptions) -> Iterable[Variant | Skip]: ...


@dataclass(frozen=True)
class Translation:
    text: str
    status: Status = "ok"
    score: float | None = field(default=None, compare=False)
    """Sockeye's: the negative log-probability divided by the length."""


@dataclass(frozen=True)
class ModelInfo:
    """What a run's signature says about the translator."""

    name: str
    weights: str = "unknown"
    backend: str = "custom"
    precision: str = "unknown"
    beam: int | None = None
    prefix: str | None = None
    usual_words: int | None = None
    """The source length that nearly all of the model's training sentences stay within."""
    preprocess: str | None = None
    engine: str | None = None
    """The version of what computes, and where. The cache keeps engines apart."""
    tokenizer: str | None = None
    """A hash of what besides the weights decides a translation: vocabulary and configuration."""


@dataclass(frozen=True)
class ModelSpec:
    """What a back end is given to build a `Translator` from."""

    name: str
    folder: Path
    pair: str
    beam: int
    device: str
    prefix: str | None
    batch_size: int | None = None
    timeout: float | None = None
    preprocess: str | None = None
    target_preprocess: str | None = None
    sockeye_python: str | None = None
    dtype: str = "float32"


@runtime_checkable
class Translator(Protocol):
    """If a back end's translator also has `close()`, that is called when it is done with."""

    @property
    def info(self) -> ModelInfo: ...

    def translate(self, sentences: Sequence[str]) -> Sequence[Translation]: ...
