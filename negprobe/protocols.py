"""What plugins implement, and the values that they exchange with the core."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, runtime_checkable

if TYPE_CHECKING:
    import pandas as pd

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
    """If it also has `detect_batch(texts)`, which returns a `Detection` for each, that is used."""

    def detect(self, text: str) -> Detection: ...


Verdict = Literal["kept", "rephrased", "none", "dropped", "added", "reversed", "unsure"]


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    score: float
    """From 0 to 1, and higher for a likelier error."""
    source_clause: Span | None = None
    translation_clause: Span | None = None
    """Where the clause that decided the verdict is, on each side."""


@runtime_checkable
class Judge(Protocol):
    """Reads a source and its translation together, and says what became of the negation."""

    def judge(self, pairs: Sequence[tuple[str, str]]) -> Sequence[Verdict | Judgement]: ...


@dataclass(frozen=True)
class ProbeOptions:
    language: str
    cues: str
    """`not`, `contractions` or `all`."""
    npis: tuple[str, ...]
    seed: int = 0
    """For a perturbation that chooses at random."""
    literal: bool = False
    """A recipe sets this to go by the words alone, with no regard for grammar or sense."""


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


@dataclass(frozen=True)
class Metric:
    """A question that each row answers with true or false. Its rate is the share that is true."""

    name: str
    """Its column in the rows, and its name in tables and in --fail-over."""
    label: str
    """A few words for the axis of a figure."""
    definition: str
    """When it is true, as a clause: "the two translations differ"."""
    value: "Callable[[pd.DataFrame], pd.Series[bool]] | None" = None
    """Its value for each of the given rows, which are `ok`. Null is outside the denominator."""
    good: Literal["lower", "higher"] | None = None
    """None for a metric of change, where the good direction depends on the perturbation."""
    original_negated: bool | None = None
    """A row counts only if the translation of its original has this polarity."""
    no_other_cues: bool = False
    """A row counts only if its original has no negation besides the perturbed one."""
    per_sentence: bool = False
    """It describes the original, so a sentence counts once, however many variants it has."""

    @property
    def denominator(self) -> str:
        conditions = []
        if self.original_negated is not None:
            polarity = "negated" if self.original_negated else "affirmative"
            conditions.append(f"the original's translation is {polarity}")
        if self.no_other_cues:
            conditions.append("the original has no other negation")
        unit = "sentences" if self.per_sentence else "rows"
        return f"{unit} where {' and '.join(conditions)}" if conditions else unit


@runtime_checkable
class Perturbation(Protocol):
    """Makes the variants of a sentence. It may also declare any of these attributes:

    - `name`: what rows and figures call it. The default is the name of its class.
    - `action`: what it does, for the report's sentences, as in "moving the cue".
    - `originals`: "negated" or "affirmative". Without it, the source language's detector says
      whether each original is negated, and fills in `other_cues` where that is 0.
    - `control`: the name of a perturbation whose rows pair with its own. The default is
      NAME-control.
    - `baseline`: the name of a perturbation that it is compared with as a whole, without pairing.
    - `metrics`: a tuple of `Metric`s that it has besides the usual ones.
    """

    @property
    def languages(self) -> Collection[str]: ...

    def perturb(self, sentence: str, options: ProbeOptions) -> Iterable[Variant | Skip]: ...


@dataclass(frozen=True)
class Item:
    """Two grammatical sentences that differ by one negation, for `check`.

    In the phenomenon `free-npi` they differ by a polarity item, which `negative` has.
    """

    negative: str
    affirmative: str
    phenomena: tuple[str, ...]


@runtime_checkable
class ItemMaker(Protocol):
    """Makes the items of a check from the sentences of the language that it is registered for."""

    def items(self, sentence: str) -> Iterable[Item | Skip]:
        """Give the items that have `sentence` as one side, or the reason why there is none."""

    def phenomena(self, negative: str, affirmative: str) -> tuple[str, ...]:
        """Sort an item that a user wrote. The answer is empty if that can't be done."""


@dataclass(frozen=True)
class Translation:
    text: str
    status: Status = "ok"
    score: float | None = field(default=None, compare=False)
    """Sockeye gives this: the negative log-probability divided by the length."""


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
    deterministic: bool | None = None
    """True if a sentence always gets the same translation, which spares measuring a noise floor."""
    prompt: str | None = None
    """What a chat model is asked, with `{source}` for the sentence. The signature has its hash."""
    template: str | None = None
    """A hash of what a chat template puts around the prompt."""
    decoding: str | None = None
    """How a chat model chooses its tokens, such as "greedy"."""


@dataclass(frozen=True)
class ModelSpec:
    """What a back end is given to build a `Translator` from.

    The fields after `pair` hold the options of the same names.
    """

    name: str
    folder: Path
    """The model's files. For a back end with `finds_model`, this is only `name` as a path."""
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
    options: Any = None
    """An instance of the back end's `Options`, if it declares that class."""


@runtime_checkable
class Translator(Protocol):
    """If a back end's translator also has `close()`, that is called when it is done with."""

    @property
    def info(self) -> ModelInfo: ...

    def translate(self, sentences: Sequence[str]) -> Sequence[Translation]: ...


class Backend(Protocol):
    """A class or function that builds a translator. It may also declare these attributes:

    - `finds_model`: if true, negprobe neither looks for --model nor downloads it. The back end
      finds it by `spec.name`, so the model needs no folder.
    - `Options`: a dataclass of its own options. The user sets them with --backend-option
      NAME=VALUE, and the back end gets them as `spec.options`, converted to the fields' types.
    """

    def __call__(self, spec: ModelSpec, /) -> Translator: ...


@dataclass(frozen=True)
class Likelihood:
    log_probability: float
    tokens: int
    """The number of the target's tokens, its end token among them."""


@runtime_checkable
class Scoring(Protocol):
    """A translator that also has this method serves `contrast`, and has a perplexity."""

    def score(self, sources: Sequence[str], targets: Sequence[str]) -> Sequence[Likelihood | None]:
        """Say how likely each target is, or None for a pair that is too long for the model."""


@runtime_checkable
class NBest(Protocol):
    """A translator that also has this method shows what else its search considered."""

    def n_best(self, sentences: Sequence[str], count: int) -> Sequence[Sequence[Translation]]:
        """Give up to `count` translations of each sentence, the best first."""


Progress = Callable[[str, float, float], None]
"""Called with what is being done, how much of it is done, and the total."""


def silent(task: str, done: float, total: float) -> None:
    """The default `Progress`."""


def overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]
