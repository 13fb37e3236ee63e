"""What the CTranslate2 and transformers back ends share: the length limits and the batches."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from itertools import chain, groupby
from typing import Protocol, TypeVar

from negprobe.errors import NegprobeError
from negprobe.protocols import Likelihood, ModelSpec, Translation
from negprobe.translators.batching import in_order
from negprobe.translators.devices import is_out_of_memory
from negprobe.translators.huggingface.memory import BUDGET_BYTES, Budget, Footprint

DECODING_VERSION = "0.2.0"
"""The release that last changed what any model answers, or how one is converted.

It is in the keys of cached translations and converted models. Raise it with a change to the search,
the length limit, a status, a language prefix, the tokenisation or the conversion, and only then.
"""

Ids = list[int]
Result = TypeVar("Result")


class Codec(Protocol):
    """Turns text into a model's token numbers, and back."""

    lead: Ids
    """The tokens that the decoder is given before its first choice."""

    def source_ids(self, sentence: str) -> Ids: ...

    def target_ids(self, sentence: str) -> Ids: ...

    def texts(self, outputs: list[Ids]) -> list[str]: ...


class BatchedTranslator(ABC):
    """Sorts sentences by length and cuts them into batches of about `tokens` tokens times beams.

    A batch is smaller where that many would take more than its share of the memory budget.
    """

    codec: Codec
    positions: int
    end_token: int
    _copies: int
    """How many batches are computed at once."""

    def __init__(self, spec: ModelSpec, tokens: int, footprint: Footprint, device: str) -> None:
        self._spec, self._tokens = spec, tokens
        self._footprint, self._budget = footprint, Budget(BUDGET_BYTES[device])
        self._fitting_bytes: int | None = None

    def translate(self, sentences: Sequence[str]) -> list[Translation]:
        return in_order(sentences, self.stream(sentences))

    def stream(self, sentences: Sequence[str]) -> Iterator[dict[str, Translation]]:
        sources = [self.codec.source_ids(sentence) for sentence in sentences]
        yield {
            sentence: Translation("", "too_long")
            for sentence, source in zip(sentences, sources, strict=True)
            if len(source) > self.positions
        }
        # Longest first, so that no core is left alone with a slow batch at the end.
        lengths = [len(ids) for ids in sources]
        batches = self._batches(lengths, self._tokens // self._spec.beam, self._to_translate)

        def translate(batch: list[int]) -> dict[str, Translation]:
            longest = lengths[batch[0]]
            limit = self._output_limit(longest)
            outputs = self._within_memory(
                batch,
                self._to_translate(longest),
                lambda part: self._generate([sources[i] for i in part], limit),
            )
            return dict(zip((sentences[i] for i in batch), self._decoded(outputs), strict=True))

        with self._workers(len(batches)) as pool:
            yield from pool.map(translate, batches)

    def n_best(self, sentences: Sequence[str], count: int) -> list[list[Translation]]:
        """A list that is longer than the beam comes from a search as wide as the list."""
        if count < 1:
            raise NegprobeError(f"there is no {count}-best list; ask for 1 or more translations")

        def search(source: Ids) -> list[Translation]:
            if len(source) > self.positions:
                return [Translation("", "too_long")]
            with self._holding(self._to_translate(len(source), count)):
                outputs = self._generate([source], self._output_limit(len(source)), count)
            return self._decoded(outputs)

        with self._workers(len(sentences)) as pool:
            return list(pool.map(search, map(self.codec.source_ids, sentences)))

    def score(self, sources: Sequence[str], targets: Sequence[str]) -> list[Likelihood | None]:
        inputs = [self.codec.source_ids(source) for source in sources]
        outputs = [self.codec.lead + self.codec.target_ids(target) for target in targets]
        lengths = [max(map(len, both)) for both in zip(inputs, outputs, strict=True)]

        def force(part: list[int]) -> list[Likelihood]:
            return self._force([inputs[i] for i in part], [outputs[i] for i in part])

        results: list[Likelihood | None] = [None] * len(inputs)
        needed = self._footprint.to_score
        batches = self._batches(lengths, self._tokens, needed)
        with self._workers(len(batches)) as pool:
            scores = pool.map(
                lambda batch: self._within_memory(batch, needed(lengths[batch[0]]), force), batches
            )
            for i, likelihood in zip(chain(*batches), chain.from_iterable(scores), strict=True):
                results[i] = likelihood
        return results

    @abstractmethod
    def _generate(self, sources: list[Ids], limit: int, count: int = 1) -> list[Ids]:
        """Give each source's `count` best outputs, from after the lead to the end token, if any."""

    @abstractmethod
    def _force(self, sources: list[Ids], outputs: list[Ids]) -> list[Likelihood]:
        """Give the likelihood of what follows the lead in each output."""

    @abstractmethod
    def _workers(self, batches: int) -> AbstractContextManager[ThreadPoolExecutor]:
        """Start the threads that batches run in side by side."""

    def _decoded(self, outputs: list[Ids]) -> list[Translation]:
        return [
            Translation(text, "ok" if self.end_token in ids else "truncated")
            for text, ids in zip(self.codec.texts(outputs), outputs, strict=True)
        ]

    def _batches(
        self, lengths: Sequence[int], tokens: int, needed: Callable[[int], int]
    ) -> list[list[int]]:
        """Group the indices of the items that fit the model, so that each group has one limit.

        What is left after some of the batches is cut into the same batches again, so a resumed
        run rounds as an unbroken one does.
        """
        fitting = [i for i, length in enumerate(lengths) if length <= self.positions]
        fitting.sort(key=lambda i: -lengths[i])
        share = self._budget.total // max(2, self._copies)
        batches: list[list[int]] = []
        for length, alike in groupby(fitting, key=lambda i: _rounded(lengths[i])):
            indices = list(alike)
            size = self._spec.batch_size or max(1, min(tokens // length, share // needed(length)))
            batches += (indices[start : start + size] for start in range(0, len(indices), size))
        return batches

    def _output_limit(self, source_tokens: int) -> int:
        """The limit depends on the sentence alone, so that no result depends on its batch."""
        return min(2 * _rounded(source_tokens) + 16, self.positions - 1)

    def _to_translate(self, tokens: int, count: int = 1) -> int:
        return self._footprint.to_translate(tokens, self._output_limit(tokens), self._beam(count))

    def _beam(self, count: int) -> int:
        return max(self._spec.beam, count)

    def _within_memory(
        self, batch: list[int], each: int, work: Callable[[list[int]], list[Result]]
    ) -> list[Result]:
        """Do `work` in parts, which are halved for good whenever the memory runs out.

        `each` is the number of bytes that one item of the batch is expected to need.
        """
        results: list[Result] = []
        while part := batch[len(results) :]:
            if self._fitting_bytes:
                part = part[: max(1, self._fitting_bytes // each)]
            try:
                with self._holding(len(part) * each):
                    results += work(part)
            except _FullGpu:
                if len(part) == 1:
                    raise
                self._fitting_bytes = len(part) // 2 * each
        return results

    @contextmanager
    def _holding(self, needed: int) -> Iterator[None]:
        try:
            with self._budget.holding(needed):
                yield
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
            raise _FullGpu(
                "the GPU's memory doesn't hold even one sentence; "
                "free some, lower --beam, or use --device cpu"
            ) from error


class _FullGpu(NegprobeError):
    """The user sees this only when the batch can't be made smaller."""


def _rounded(tokens: int) -> int:
    return math.ceil(tokens / 8) * 8
