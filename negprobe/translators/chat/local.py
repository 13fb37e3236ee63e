"""What the two engines of decoder-only models share: the length limits and the batches."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby
from typing import TypeVar

from negprobe.errors import NegprobeError
from negprobe.languages import Pair
from negprobe.protocols import Likelihood, ModelInfo, ModelSpec, Translation
from negprobe.translators.batching import in_order
from negprobe.translators.chat import reasoning
from negprobe.translators.chat.answers import read_answer
from negprobe.translators.chat.template import Template
from negprobe.translators.devices import is_out_of_memory
from negprobe.translators.huggingface.decoding import Ids
from negprobe.translators.model_files import setup_hash

BUDGET_BYTES = {"cpu": 2 * 10**9, "cuda": 8 * 10**9}
"""All the batches that run at once may take this much, besides the weights."""
_MOST_SENTENCES = {"cpu": 64, "cuda": 512}

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Shape:
    positions: int
    vocabulary_size: int
    token_bytes: int
    """The size of one token's attention keys and values in float32, over all layers."""


@dataclass(frozen=True)
class Request:
    sentence: str
    prompt: Ids
    limit: int
    """The most tokens of the answer. It depends on the sentence alone, and not on its batch."""


class LocalChat(ABC):
    """Translates greedily, in batches of prompts of about one length, `copies` at a time."""

    info: ModelInfo

    def __init__(
        self,
        spec: ModelSpec,
        template: Template,
        max_tokens: int | None,
        shape: Shape,
        device: str,
        copies: int = 1,
    ) -> None:
        self._spec, self.template, self._max_tokens, self.shape = spec, template, max_tokens, shape
        self._device, self._copies = device, copies
        self._fitting: int | None = None

    def translate(self, sentences: Sequence[str]) -> list[Translation]:
        return in_order(sentences, self.stream(sentences))

    def stream(self, sentences: Sequence[str]) -> Iterator[Mapping[str, Translation]]:
        requests = [self._request(text, is_long=bool(self.template.opening)) for text in sentences]
        yield {r.sentence: Translation("", "too_long") for r in requests if r.limit <= 0}
        requests = [request for request in requests if request.limit > 0]
        pair = Pair.parse(self._spec.pair)
        # An answer that is cut off after reasoning is asked for again, with room for that.
        while requests:
            batches, requests = self._batches(requests), []
            for batch, outputs in self._run(batches, self._generate_within_limits):
                finished = {}
                for request, output in zip(batch, outputs, strict=True):
                    text, is_whole = self.template.answer(output)
                    if not is_whole and reasoning.has_reasoning(text, request.sentence):
                        longer = self._request(request.sentence, is_long=True)
                        if longer.limit > request.limit:
                            requests.append(longer)
                            continue
                    finished[request.sentence] = read_answer(request.sentence, text, is_whole, pair)
                yield finished

    def score(self, sources: Sequence[str], targets: Sequence[str]) -> list[Likelihood | None]:
        """Say how likely each target is as the model's whole answer."""
        template = self.template
        prompts = list(map(template.prompt_ids, sources))
        before, end = "", template.end_tokens[:1]
        if not template.is_chat:
            before, end = "" if template.prompt.text[-1].isspace() else " ", template.text_ids("\n")
        wholes = [
            [*prompt, *template.text_ids(before + target), *end]
            for prompt, target in zip(prompts, targets, strict=True)
        ]
        fitting = [[i] for i, whole in enumerate(wholes) if len(whole) <= self.shape.positions]
        results: list[Likelihood | None] = [None] * len(wholes)
        # One at a time, since each token has a logit for every entry of the vocabulary.
        for (i,), (scores,) in self._run(fitting, lambda part: [self.force(wholes[part[0]])]):
            of_target = scores[len(prompts[i]) - 1 :]
            results[i] = Likelihood(math.fsum(of_target), len(of_target))
        return results

    @abstractmethod
    def generate(self, prompts: list[Ids], limit: int) -> list[Ids]:
        """Continue each prompt up to and with an end token, or else by `limit` tokens."""

    @abstractmethod
    def force(self, ids: Ids) -> list[float]:
        """Give the log-probability of each token but the first."""

    def _describe(self, weights: str, backend: str, engine: str) -> ModelInfo:
        limit = f", at most {self._max_tokens} tokens" if self._max_tokens else ""
        return ModelInfo(
            name=self._spec.name,
            weights=weights,
            backend=backend,
            precision=self._spec.dtype,
            beam=1,
            engine=f"{engine}, {self._device}",
            tokenizer=setup_hash(self._spec.folder),
            prompt=self.template.prompt.text,
            template=self.template.hash,
            decoding=f"greedy{limit}",
        )

    def _request(self, sentence: str, is_long: bool) -> Request:
        prompt = self.template.prompt_ids(sentence)
        # A tokenizer that was made for English may spend several tokens on a foreign character.
        usual = 32 * math.ceil(len(self.template.text_ids(sentence)) / 8) + 32
        limit = self._max_tokens or usual + (reasoning.EXTRA_TOKENS if is_long else 0)
        return Request(sentence, prompt, min(limit, self.shape.positions - len(prompt)))

    def _batches(self, requests: list[Request]) -> list[list[Request]]:
        """The longest come first, so that no core is left alone with a slow batch at the end."""
        ordered = sorted(requests, key=lambda request: (-request.limit, -len(request.prompt)))
        batches: list[list[Request]] = []
        for _, group in groupby(ordered, key=lambda request: request.limit):
            alike = list(group)
            size = self._spec.batch_size or self._batch_size(alike[0])
            count = math.ceil(len(alike) / size)
            size = size if self._spec.batch_size else math.ceil(len(alike) / count)
            batches += (alike[start : start + size] for start in range(0, len(alike), size))
        return batches

    def _batch_size(self, longest: Request) -> int:
        # The keys and values are copied whenever they grow or a sentence ends, hence twice.
        states = 2 * (len(longest.prompt) + longest.limit) * self.shape.token_bytes
        logits = 12 * self.shape.vocabulary_size
        size = BUDGET_BYTES[self._device] // self._copies // (states + logits)
        return max(1, min(size, _MOST_SENTENCES[self._device]))

    def _generate_within_limits(self, batch: list[Request]) -> list[Ids]:
        return self.generate([request.prompt for request in batch], batch[0].limit)

    def _run(
        self, batches: list[list[Item]], work: Callable[[list[Item]], list[Result]]
    ) -> Iterator[tuple[list[Item], list[Result]]]:
        def within_memory(batch: list[Item]) -> list[Result]:
            """Do `work` in parts, which are halved for good whenever the memory runs out."""
            results: list[Result] = []
            while part := batch[len(results) :][: self._fitting]:
                try:
                    results += work(part)
                except RuntimeError as error:
                    if not is_out_of_memory(error):
                        raise
                    if len(part) == 1:
                        raise self._too_large() from error
                    self._fitting = len(part) // 2
            return results

        pool = ThreadPoolExecutor(self._copies)
        try:
            yield from zip(batches, pool.map(within_memory, batches), strict=True)
        finally:
            pool.shutdown(cancel_futures=True)

    def _too_large(self) -> NegprobeError:
        return NegprobeError(
            f"the model {self._spec.name!r} doesn't fit in the GPU's memory; "
            "free some, or use --dtype bfloat16 or --device cpu"
        )
