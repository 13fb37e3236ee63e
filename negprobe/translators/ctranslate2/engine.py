"""Translating and scoring with a converted model."""

import json
import math
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ctranslate2

from negprobe.errors import NegprobeError
from negprobe.protocols import ModelSpec
from negprobe.translators.abilities import Likelihood
from negprobe.translators.ctranslate2.codec import StoredCodec
from negprobe.translators.decoding import BatchedTranslator, Ids
from negprobe.translators.devices import cores, is_loadable
from negprobe.translators.families import Task

SHAPE_FILE = "shape.json"

_BATCH_TOKENS = {"cpu": 6_000, "cuda": 64_000}


def gpu_obstacle() -> str | None:
    """Why CTranslate2 can't use a GPU here. It would itself fail only at the first translation."""
    if not ctranslate2.get_cuda_device_count():
        return "CTranslate2 sees no GPU"
    library = "cublas64_12.dll" if sys.platform == "win32" else "libcublas.so.12"
    return None if is_loadable(library) else f"CTranslate2 needs {library} to use the GPU"


class Engine(BatchedTranslator):
    """`device` is cpu or cuda. The weights are loaded when they are first needed."""

    def __init__(self, spec: ModelSpec, folder: Path, task: Task, device: str) -> None:
        super().__init__(spec, _BATCH_TOKENS[device])
        self._folder, self._device = folder, device
        self.codec = StoredCodec(folder, task)
        shape = json.loads((folder / SHAPE_FILE).read_bytes())
        self.positions, self.end_token = shape["positions"], shape["end_token"]
        self.vocabulary_size = shape["vocabulary_size"]
        self._implied = 0 if shape["is_told_start"] else 1
        """How many tokens of the lead the model supplies itself."""
        # A batch for each core beats all cores on each batch. The copies share the weights.
        self._copies = cores() if device == "cpu" else 1
        self._model: Any = None
        self._loading = threading.Lock()

    def close(self) -> None:
        self._model = None

    def _generate(self, sources: list[Ids], limit: int) -> list[Ids]:
        forced = _named(self.codec.lead[self._implied :])
        results = self._loaded().translate_batch(
            [_named(source) for source in sources],
            target_prefix=[forced] * len(sources) if forced else None,
            beam_size=self._spec.beam,
            max_input_length=0,
            min_decoding_length=0,
            max_decoding_length=limit,
            return_end_token=True,
        )
        # A result repeats the lead, but for its first token.
        skipped = len(self.codec.lead) - 1
        return [list(map(int, result.hypotheses[0][skipped:])) for result in results]

    def _force(self, sources: list[Ids], outputs: list[Ids]) -> list[Likelihood]:
        forced = len(self.codec.lead) - 1
        results = self._loaded().score_batch(
            [_named(source) for source in sources],
            # CTranslate2 adds the start and the end.
            [_named(output[self._implied : -1]) for output in outputs],
            max_input_length=0,
        )
        scores = (result.log_probs[forced:] for result in results)
        return [Likelihood(math.fsum(one), len(one)) for one in scores]

    def _workers(self, batches: int) -> ThreadPoolExecutor:
        # One more than the copies, so that a batch is waiting while Python handles a result.
        return ThreadPoolExecutor(self._copies + 1)

    def _loaded(self) -> Any:
        with self._loading:
            if self._model is None:
                self._model = self._load()
            return self._model

    def _load(self) -> Any:
        try:
            return ctranslate2.Translator(
                str(self._folder),
                device=self._device,
                compute_type=self._spec.dtype,
                inter_threads=self._copies,
                intra_threads=1,
            )
        except RuntimeError as error:
            if "out of memory" not in str(error):
                raise
            raise NegprobeError(
                f"the model {self._spec.name!r} doesn't fit in the GPU's memory; use --device cpu"
            ) from error


def _named(ids: Ids) -> list[str]:
    """In a converted model, each token's name is its number."""
    return list(map(str, ids))
