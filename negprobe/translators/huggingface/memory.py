"""The memory that batches may take, and what a batch of a given model is expected to take."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

BUDGET_BYTES = {"cpu": 2_000_000_000, "cuda": 16_000_000_000}
"""This is for all the batches that are under way at once, besides the model itself."""

_FLOAT_BYTES = 4
# A layer's feed-forward block, and its attention over the other tokens, as floats for each token.
_ACTIVATION_WIDTHS = 16
_ATTENTION_FLOATS = 48


@dataclass(frozen=True)
class Footprint:
    """An upper estimate of the bytes that one sentence adds to a batch."""

    vocabulary: int
    layers: int
    width: int
    """`layers` and `width` are those of the decoder's attention."""
    logit_copies: int
    """How many arrays of the logits' size the engine may hold at once."""

    def to_translate(self, source: int, output: int, beam: int) -> int:
        # The output's keys and values are copied whenever the beams are reordered.
        states = 2 * self.layers * self.width * (source + 2 * output)
        logits = self.logit_copies * self.vocabulary
        return _FLOAT_BYTES * (beam * (states + logits) + self._activations(source))

    def to_score(self, tokens: int) -> int:
        """Scoring holds the logits of all the target's tokens at once."""
        states = 2 * self.layers * self.width * 2 * tokens
        logits = self.logit_copies * self.vocabulary * tokens
        return _FLOAT_BYTES * (states + logits + self._activations(tokens))

    def _activations(self, tokens: int) -> int:
        return tokens * (_ACTIVATION_WIDTHS * self.width + _ATTENTION_FLOATS * tokens)


class Budget:
    """Makes a batch wait until there is room for it. One that exceeds the budget runs alone."""

    def __init__(self, total: int) -> None:
        self.total, self._free = total, total
        self._change = threading.Condition()

    @contextmanager
    def holding(self, needed: int) -> Iterator[None]:
        needed = min(needed, self.total)
        with self._change:
            self._change.wait_for(lambda: self._free >= needed)
            self._free -= needed
        try:
            yield
        finally:
            with self._change:
                self._free += needed
                self._change.notify_all()
