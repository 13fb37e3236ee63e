"""Ray's workers, each with the model: chunks go to whichever is free, and the dead are replaced."""

import math
import os
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from negprobe.errors import ChildError, NegprobeError, recording_warnings, warn
from negprobe.protocols import Likelihood, ModelInfo, NBest, Scoring, Translation, Translator
from negprobe.translators.batching import CHUNK, Reviewing, finished_batches, in_order
from negprobe.translators.cluster.connection import connected
from negprobe.translators.options import ModelOptions

_TRIES = 3
_PATIENCE_SECONDS = 300
_GPU_CHUNK = 4096
_LOADING = -1

Call = tuple[Any, ...]
"""The name of a `Worker` method, and its arguments."""


@dataclass(frozen=True)
class Answer:
    value: Any
    warnings: list[str]
    error: NegprobeError | None = None


class Loaded(NamedTuple):
    info: ModelInfo
    has_scores: bool
    has_n_best: bool


class Worker:
    """Runs in each of Ray's workers, and holds one loaded model."""

    def do(self, method: str, *arguments: object) -> Answer:
        """Warnings and the user's mistakes go back to the driver, which shows them."""
        with recording_warnings() as warnings:
            try:
                return Answer(getattr(self, method)(*arguments), warnings)
            except NegprobeError as error:
                kind = ChildError if isinstance(error, ChildError) else NegprobeError
                return Answer(None, warnings, kind(str(error)))

    def load(self, build: Callable[[], Translator], variables: Mapping[str, str]) -> Loaded:
        os.environ.update(variables)
        self._translator = translator = build()
        return Loaded(
            translator.info, isinstance(translator, Scoring), isinstance(translator, NBest)
        )

    def review(self, sentences: Sequence[str]) -> None:
        if isinstance(self._translator, Reviewing):
            self._translator.review(sentences)

    def translate(self, sentences: Sequence[str]) -> dict[str, Translation]:
        batches = finished_batches(sentences, self._translator)
        return {text: result for batch in batches for text, result in batch.items()}

    def score(self, sources: Sequence[str], targets: Sequence[str]) -> Sequence[Likelihood | None]:
        assert isinstance(self._translator, Scoring)
        return self._translator.score(sources, targets)

    def n_best(self, sentences: Sequence[str], count: int) -> Sequence[Sequence[Translation]]:
        assert isinstance(self._translator, NBest)
        return self._translator.n_best(sentences, count)


@contextmanager
def open_pool(build: Callable[[], Translator], options: ModelOptions) -> Iterator[Translator]:
    with connected(options.ray_address, options.workers or 1) as (ray, variables):
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        count, cpus, gpus = share_out(nodes, options.workers, options.device)
        variables["OMP_NUM_THREADS"] = str(cpus)
        actor = ray.remote(num_cpus=cpus, num_gpus=gpus)(Worker)
        with closing(_Workers(ray, actor, ("load", build, variables))) as workers:
            info, has_scores, has_n_best = workers.start(count)
            kind = _POOLS[has_scores, has_n_best]
            yield kind(workers, info, count, _GPU_CHUNK if gpus else CHUNK)


def share_out(
    nodes: Sequence[dict[str, float]], workers: int | None, device: str
) -> tuple[int, int, float]:
    """Give the number of workers, and the cores and GPUs of each.

    By default there is a worker for each GPU or, without GPUs, for each machine.
    """
    with_gpus = [node for node in nodes if node.get("GPU") and device != "cpu"]
    if device == "cuda" and not with_gpus:
        raise NegprobeError("--device cuda was asked for, but Ray has no GPU; use --device cpu")
    if gpus := int(sum(node["GPU"] for node in with_gpus)):
        count = workers or gpus
        return count, 1, math.floor(1000 / math.ceil(count / gpus)) / 1000
    sizes = [int(node["CPU"]) for node in nodes if node.get("CPU")]
    count = workers or len(sizes) or 1
    shares = range(1, max(sizes, default=0) + 1)
    fitting = (share for share in shares if sum(size // share for size in sizes) >= count)
    return count, max(fitting, default=1), 0


class _Workers:
    """A worker gets a call only once it has loaded, so one that Ray can't place holds up none."""

    def __init__(self, ray: Any, actor: Any, loading: Call) -> None:
        self._ray, self._actor, self._loading = ray, actor, loading
        self._idle: list[Any] = []
        self._busy: dict[Any, tuple[Any, int]] = {}
        self._deaths: Counter[int] = Counter()
        self._loaded: Loaded | None = None

    def start(self, count: int) -> Loaded:
        self._count = count
        for _ in range(count):
            self._add()
        while self._loaded is None:
            self._next()
        return self._loaded

    def do(self, calls: Sequence[Call]) -> Iterator[tuple[int, Any]]:
        """Yield each call's number and result, as the calls finish."""
        waiting, left = deque(range(len(calls))), len(calls)
        self._deaths.clear()
        while left:
            while waiting and self._idle:
                number, worker = waiting.popleft(), self._idle.pop()
                self._busy[worker.do.remote(*calls[number])] = worker, number
            number, answer = self._next()
            if number != _LOADING and answer:
                left -= 1
                yield number, answer.value
            elif number != _LOADING:
                waiting.appendleft(number)

    def close(self) -> None:
        for worker in [*self._idle, *(worker for worker, _ in self._busy.values())]:
            self._ray.kill(worker)

    def _add(self) -> None:
        worker = self._actor.remote()
        self._busy[worker.do.remote(*self._loading)] = worker, _LOADING

    def _next(self) -> tuple[int, Answer | None]:
        """Wait for a worker. One that has died gives None, and is replaced."""
        while not (done := self._ray.wait(list(self._busy), timeout=_PATIENCE_SECONDS)[0]):
            if all(number == _LOADING for _, number in self._busy.values()):
                warn("no Ray worker has loaded the model yet; see `ray status` for free resources")
        worker, number = self._busy.pop(done[0])
        try:
            answer: Answer = self._ray.get(done[0])
        except self._ray.exceptions.RayTaskError:
            raise
        except self._ray.exceptions.RayError as error:
            self._replace(worker, number, error)
            return number, None
        self._idle.append(worker)
        for message in answer.warnings:
            warn(message)
        if answer.error:
            raise answer.error
        if number == _LOADING:
            self._require_alike(answer.value)
        return number, answer

    def _replace(self, worker: Any, number: int, error: Exception) -> None:
        self._ray.kill(worker)
        self._deaths[number] += 1
        if self._deaths[number] >= _TRIES * (self._count if number == _LOADING else 1):
            cause = " ".join(str(error).split())[-300:]
            raise ChildError(
                f"Ray's workers keep dying ({cause}); what they finished is in the cache"
            ) from error
        self._add()

    def _require_alike(self, loaded: Loaded) -> None:
        self._loaded = self._loaded or loaded
        first, latest = vars(self._loaded.info), vars(loaded.info)
        for name in first:
            if first[name] != latest[name]:
                raise NegprobeError(
                    f"Ray's workers differ in {name} ({first[name]} and {latest[name]}); "
                    "give every machine the same model and versions"
                )


class _Pool:
    def __init__(self, workers: _Workers, info: ModelInfo, count: int, chunk: int) -> None:
        self._workers, self.info, self._count, self._chunk = workers, info, count, chunk

    def review(self, sentences: Sequence[str]) -> None:
        list(self._workers.do([("review", list(sentences))]))

    def translate(self, sentences: Sequence[str]) -> list[Translation]:
        return in_order(sentences, self.stream(sentences))

    def stream(self, sentences: Sequence[str]) -> Iterator[dict[str, Translation]]:
        longest_first = sorted(sentences, key=len, reverse=True)
        calls = [("translate", longest_first[part]) for part in self._parts(len(sentences))]
        return (batch for _, batch in self._workers.do(calls))

    def _parts(self, total: int) -> list[slice]:
        """Cut the work into several parts for each worker, so that they finish together."""
        size = min(self._chunk, max(self._chunk // 16, total // (4 * self._count)))
        return [slice(start, start + size) for start in range(0, total, size)]


class _ScoringPool(_Pool):
    def score(self, sources: Sequence[str], targets: Sequence[str]) -> list[Likelihood | None]:
        calls = [("score", sources[part], targets[part]) for part in self._parts(len(sources))]
        results = dict(self._workers.do(calls))
        return [score for number in range(len(calls)) for score in results[number]]


class _NBestPool(_Pool):
    def n_best(self, sentences: Sequence[str], count: int) -> list[Sequence[Translation]]:
        calls = [("n_best", sentences[part], count) for part in self._parts(len(sentences))]
        results = dict(self._workers.do(calls))
        return [found for number in range(len(calls)) for found in results[number]]


class _FullPool(_ScoringPool, _NBestPool):
    """This pool's model has both scores and n-best lists."""


# A pool has just the methods of its model, since callers go by the methods that they find.
_POOLS: dict[tuple[bool, bool], type[_Pool]] = {
    (False, False): _Pool,
    (True, False): _ScoringPool,
    (False, True): _NBestPool,
    (True, True): _FullPool,
}
