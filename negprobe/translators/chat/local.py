"""What the two engines of decoder-only models share: the length limits and the batches."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import psutil  # type: ignore[import-untyped,unused-ignore]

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

_MOST_SENTENCES = {"cpu": 64, "cuda": 512}
_FEWEST_SENTENCES = 4

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Shape:
    positions: int
    vocabulary_size: int
    token_bytes: int
    """The size of one token's attention keys and values in float32, over all layers and heads."""


@dataclass(frozen=True)
class Request:
    sentence: str
    prompt: Ids
    limit: int
    """The most tokens of the answer. It depends on the sentence alone, and not on its batch."""


@cache
def budget(device: str) -> int:
    """All the batches that run at once may take this many bytes, besides the weights."""
    return (
        8 * 10**9 if device == "cuda" else min(4 * 10**9, int(psutil.virtual_memory().total) // 4)
    )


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
    def generate(self, prompts: list[Ids], limits: list[int]) -> list[Ids]:
        """Continue each prompt up to and with an end token, or else to its limit or beyond."""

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
        share = max(math.ceil(len(requests) / self._copies), _FEWEST_SENTENCES)
        batches: list[list[Request]] = []
        for request in sorted(requests, key=lambda r: (-r.limit, -len(r.prompt))):
            if batches and self._has_room(batches[-1], request, share):
                batches[-1].append(request)
            else:
                batches.append([request])
        return batches

    def _has_room(self, batch: list[Request], request: Request, share: int) -> bool:
        """A batch's first request is its largest, so that it tells what the batch may need."""
        first = batch[0]
        # Half as much again is measured for the copies that are made as the states grow.
        states = 3 * (len(first.prompt) + first.limit) * self.shape.token_bytes // 2
        states //= 2 if self._spec.dtype in ("float16", "bfloat16") else 1
        logits = 12 * self.shape.vocabulary_size
        fitting = budget(self._device) // self._copies // (states + logits)
        size = self._spec.batch_size or min(fitting, share, _MOST_SENTENCES[self._device])
        is_alike = len(request.prompt) <= len(first.prompt) and 3 * request.limit >= first.limit
        return is_alike and len(batch) < size

    def _generate_within_limits(self, batch: list[Request]) -> list[Ids]:
        limits = [request.limit for request in batch]
        outputs = self.generate([request.prompt for request in batch], limits)
        return [output[:limit] for output, limit in zip(outputs, limits, strict=True)]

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
