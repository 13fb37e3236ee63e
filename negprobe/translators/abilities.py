"""What some translators can do besides `translate`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from negprobe.protocols import Translation


@dataclass(frozen=True)
class Likelihood:
    log_probability: float
    tokens: int
    """The target's tokens, its end token among them."""


@runtime_checkable
class Scoring(Protocol):
    def score(self, sources: Sequence[str], targets: Sequence[str]) -> Sequence[Likelihood | None]:
        """How likely each target is. None for a pair that is too long for the model."""


@runtime_checkable
class Reviewing(Protocol):
    def review(self, sentences: Sequence[str]) -> None:
        """Warn of input that doesn't suit the model, or refuse it, before any is translated."""


@runtime_checkable
class Streaming(Protocol):
    def stream(self, sentences: Sequence[str]) -> Iterator[Mapping[str, Translation]]:
        """Take all the sentences at once, and give each batch of them as it is finished."""


@runtime_checkable
class Closing(Protocol):
    def close(self) -> None: ...
