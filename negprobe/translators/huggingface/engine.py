"""Translating and scoring with a converted model, without importing torch or transformers."""

import json
import math
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ctranslate2

from negprobe.errors import NegprobeError
from negprobe.protocols import Likelihood, ModelSpec
from negprobe.translators.devices import cores, is_out_of_memory
from negprobe.translators.huggingface.decoding import BatchedTranslator, Ids
from negprobe.translators.huggingface.families import Task

SHAPE_FILE = "shape.json"

_BATCH_TOKENS = {"cpu": 6_000, "cuda": 64_000}
_FACTS = "tokens.json"
_TOKENIZER = "tokenizer.json"
_SIDES = ("source.spm", "target.spm")
# What transformers' clean_up_tokenization_spaces closes up.
_LOOSE = (" .", " ?", " !", " ,", " ' ", " n't", " 'm", " 's", " 've", " 're")


class Unconvertible(NegprobeError):
    """A model can't be converted. The message says why: "its padding embedding is not zero"."""


class Engine(BatchedTranslator):
    """Runs a converted model on the cpu or cuda device. It loads the weights on first use."""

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

    def _generate(self, sources: list[Ids], limit: int, count: int = 1) -> list[Ids]:
        forced = _named(self.codec.lead[self._implied :])
        results = self._loaded().translate_batch(
            [_named(source) for source in sources],
            target_prefix=[forced] * len(sources) if forced else None,
            beam_size=self._spec.beam,
            num_hypotheses=count,
            max_input_length=0,
            min_decoding_length=0,
            max_decoding_length=limit,
            return_end_token=True,
        )
        # A result repeats the lead, but for its first token.
        skipped = len(self.codec.lead) - 1
        return [
            list(map(int, names[skipped:])) for result in results for names in result.hypotheses
        ]

    def _force(self, sources: list[Ids], outputs: list[Ids]) -> list[Likelihood]:
        forced = len(self.codec.lead) - 1
        results = self._loaded().score_batch(
            [_named(source) for source in sources],
            # CTranslate2 adds the start and the end.
            [_named(output[self._implied : -1]) for output in outputs],
            max_input_length=0,
        )
        scores = (result.log_probs[forced:] for result in results)
        return [Likelihood(math.fsum(by_token), len(by_token)) for by_token in scores]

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
            if not is_out_of_memory(error):
                raise
            raise NegprobeError(
                f"the model {self._spec.name!r} doesn't fit in the GPU's memory; use --device cpu"
            ) from error


def _named(ids: Ids) -> list[str]:
    """In a converted model, each token's name is its number."""
    return list(map(str, ids))


def export_tokenizer(tokenizer: Any, folder: Path) -> None:
    """Write what `StoredCodec` needs of a transformers tokenizer."""
    loose = tokenizer.encode("a . b", add_special_tokens=False)
    untidied = tokenizer.decode(loose, clean_up_tokenization_spaces=False)
    facts = {
        "special": sorted(tokenizer.all_special_ids),
        "unknown": tokenizer.unk_token_id,
        "end": tokenizer.eos_token_id,
        "tidy": tokenizer.decode(loose) != untidied,
    }
    if hasattr(tokenizer, "backend_tokenizer"):
        tokenizer.backend_tokenizer.save(str(folder / _TOKENIZER))
    else:
        facts["pieces"] = tokenizer.encoder
        is_marian = hasattr(tokenizer, "spm_source")
        sides = (
            [tokenizer.spm_source, tokenizer.spm_target] if is_marian else [tokenizer.sp_model] * 2
        )
        for name, side in zip(_SIDES, sides, strict=True):
            (folder / name).write_bytes(side.serialized_model_proto())
    (folder / _FACTS).write_text(json.dumps(facts), encoding="ascii")


class StoredCodec:
    """A converted model's tokenizer, read from the files that `export_tokenizer` wrote."""

    def __init__(self, folder: Path, task: Task) -> None:
        facts = json.loads((folder / _FACTS).read_bytes())
        self._task, self.lead = task, task.lead
        self._special, self._unknown = frozenset(facts["special"]), facts["unknown"]
        self._end, self._tidy = facts["end"], facts["tidy"]
        self._pieces = (
            _SentencePieces(folder, facts["pieces"], self._unknown)
            if "pieces" in facts
            else _TokenizerFile(folder)
        )

    def source_ids(self, sentence: str) -> Ids:
        ids = self._pieces.encode(self._task.prompt + sentence, side=0)
        return [*self._task.before, *self._as_text(ids), *self._task.after]

    def target_ids(self, sentence: str) -> Ids:
        return [*self._as_text(self._pieces.encode(sentence, side=1)), self._end]

    def texts(self, outputs: list[Ids]) -> list[str]:
        plain = ([token for token in ids if token not in self._special] for ids in outputs)
        texts = [self._pieces.decode(ids) for ids in plain]
        for loose in _LOOSE if self._tidy else ():
            texts = [text.replace(loose, loose.strip()) for text in texts]
        return texts

    def _as_text(self, ids: Ids) -> Ids:
        """A literal </s> in a sentence must not end it."""
        if self._special.isdisjoint(ids):
            return ids
        return [self._unknown if token in self._special else token for token in ids]


class _SentencePieces:
    """In Marian and M2M100, SentencePiece splits the text and a vocabulary numbers the pieces."""

    def __init__(self, folder: Path, numbers: dict[str, int], unknown: int) -> None:
        from sentencepiece import SentencePieceProcessor

        self._sides = [
            SentencePieceProcessor(model_proto=(folder / name).read_bytes()) for name in _SIDES
        ]
        self._numbers, self._unknown = numbers, unknown
        self._names = {number: piece for piece, number in numbers.items()}

    def encode(self, text: str, side: int) -> Ids:
        pieces = self._sides[side].encode(text, out_type=str)
        return [self._numbers.get(piece, self._unknown) for piece in pieces]

    def decode(self, ids: Ids) -> str:
        pieces = [self._names[token] for token in ids if token in self._names]
        # transformers too decodes with the source's model, which passes unknown pieces through.
        return str(self._sides[0].decode_pieces(pieces)).replace("▁", " ").strip()


class _TokenizerFile:
    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
        self._tokenizer.encode_special_tokens = True
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()

    def encode(self, text: str, side: int) -> Ids:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def decode(self, ids: Ids) -> str:
        return str(self._tokenizer.decode(ids))
