"""Translating and scoring with a converted model, without importing torch or transformers."""

import json
import math
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ctranslate2

from negprobe.errors import NegprobeError, first_line
from negprobe.protocols import Likelihood, ModelSpec
from negprobe.translators.devices import cores, is_out_of_memory
from negprobe.translators.huggingface.codecs import PieceCodec, stored_codec
from negprobe.translators.huggingface.decoding import BatchedTranslator, Ids
from negprobe.translators.huggingface.families import Task
from negprobe.translators.huggingface.memory import Budget, Footprint
from negprobe.translators.huggingface.model_bin import Header, read_header

SHAPE_FILE = "shape.json"

_BATCH_TOKENS = {"cpu": 6_000, "cuda": 64_000}
_LOGIT_COPIES = 4
# A core that can't be given this many beams of a short sentence had better help with another's.
_LEAST_BEAMS = 64
_SHORT_TOKENS = 16
# Each thread that helps with a batch ranks one sentence's logits, and keeps the room that took.
_THREAD_BYTES_PER_LOGIT = 48


@dataclass(frozen=True)
class Converted:
    """A CTranslate2 folder, and how to speak to the model in it."""

    folder: Path
    header: Header
    codec: PieceCodec
    positions: int
    end_token: int
    is_told_start: bool
    """Whether the decoder's first token is ours to give, as in an mBART."""
    is_mended: bool = False
    """Whether a stale lm_head was tied before the conversion."""
    names: Sequence[str] | None = None
    """The name of each token. In negprobe's own conversions, a token's name is its number."""
    added: tuple[bool, bool] = (False, False)
    """Whether CTranslate2 itself adds the first and the last token of a source."""
    banned: Sequence[str] = ()
    """The tokens that the search must not choose, unless the weights see to that."""


def read_conversion(folder: Path, task: Task) -> Converted:
    """Read a conversion that negprobe made."""
    shape = json.loads((folder / SHAPE_FILE).read_bytes())
    return Converted(
        folder,
        read_header(folder),
        stored_codec(folder, task),
        shape["positions"],
        shape["end_token"],
        shape["is_told_start"],
        shape.get("is_mended", False),
    )


class Engine(BatchedTranslator):
    """Runs a converted model on the cpu or cuda device. It loads the weights on first use."""

    def __init__(self, spec: ModelSpec, model: Converted, device: str, compute_type: str) -> None:
        widths = model.header.attention_widths
        vocabulary = model.header.projection.shape[0]
        footprint = Footprint(vocabulary, len(widths), max(widths), _LOGIT_COPIES)
        super().__init__(spec, _BATCH_TOKENS[device], footprint, device)
        self._converted, self._folder = model, model.folder
        self._device, self._compute_type = device, compute_type
        self.codec, self.positions, self.end_token = model.codec, model.positions, model.end_token
        self._implied = 0 if model.is_told_start else 1
        """How many tokens of the lead the model supplies itself."""
        self._numbers = {name: number for number, name in enumerate(model.names or ())}
        self._copies, self._threads = self._share_cores(cores() if device == "cpu" else 1)
        self._model: Any = None
        self._loading = threading.Lock()

    def close(self) -> None:
        self._model = None

    def _share_cores(self, usable: int) -> tuple[int, int]:
        """Give the number of batches at once, and of threads for each. All share the weights."""
        total = self._budget.total
        limit = self._output_limit(_SHORT_TOKENS)
        least = self._footprint.to_translate(_SHORT_TOKENS, limit, _LEAST_BEAMS)
        # A batch for each core beats all cores on each batch, so long as the batches fit.
        if usable == 1 or usable * least <= total:
            return usable, 1
        scratch = _THREAD_BYTES_PER_LOGIT * self._spec.beam * self._footprint.vocabulary
        usable = max(1, min(usable, total // 2 // scratch))
        self._budget = Budget(max(total // 2, total - usable * scratch))
        threads = min(usable, math.ceil(usable * least / self._budget.total))
        return usable // threads, threads

    def _generate(self, sources: list[Ids], limit: int, count: int = 1) -> list[Ids]:
        forced = self._named(self.codec.lead[self._implied :])
        results = self._loaded().translate_batch(
            self._named_sources(sources),
            target_prefix=[forced] * len(sources) if forced else None,
            beam_size=self._beam(count),
            num_hypotheses=count,
            max_input_length=0,
            min_decoding_length=0,
            max_decoding_length=limit,
            return_end_token=True,
            suppress_sequences=[[name] for name in self._converted.banned] or None,
        )
        # A result repeats the lead, but for its first token.
        skipped = len(self.codec.lead) - 1
        return [
            self._numbered(names[skipped:]) for result in results for names in result.hypotheses
        ]

    def _force(self, sources: list[Ids], outputs: list[Ids]) -> list[Likelihood]:
        forced = len(self.codec.lead) - 1
        results = self._loaded().score_batch(
            self._named_sources(sources),
            # CTranslate2 adds the start and the end.
            [self._named(output[self._implied : -1]) for output in outputs],
            max_input_length=0,
        )
        scores = (result.log_probs[forced:] for result in results)
        return [Likelihood(math.fsum(by_token), len(by_token)) for by_token in scores]

    def _workers(self, batches: int) -> ThreadPoolExecutor:
        # One more than the copies, so that a batch is waiting while Python handles a result.
        return ThreadPoolExecutor(self._copies + 1)

    def _named(self, ids: Ids) -> list[str]:
        names = self._converted.names
        return [names[token] for token in ids] if names else list(map(str, ids))

    def _named_sources(self, sources: list[Ids]) -> list[list[str]]:
        adds_first, adds_last = self._converted.added
        ours = slice(1 if adds_first else None, -1 if adds_last else None)
        return [self._named(source[ours]) for source in sources]

    def _numbered(self, names: list[str]) -> Ids:
        return [self._numbers[name] for name in names] if self._numbers else list(map(int, names))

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
                compute_type=self._compute_type,
                inter_threads=self._copies,
                intra_threads=self._threads,
            )
        except (RuntimeError, ValueError) as error:
            if is_out_of_memory(error):
                cause = "doesn't fit in the GPU's memory; use --device cpu"
            else:
                cause = f"can't be loaded by CTranslate2 ({first_line(error)}); convert it again"
            raise NegprobeError(f"the model {self._spec.name!r} {cause}") from error
