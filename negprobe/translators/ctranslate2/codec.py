"""A converted model's tokenizer, which is read without importing transformers."""

import json
from pathlib import Path
from typing import Any

from negprobe.translators.decoding import Ids
from negprobe.translators.families import Task

_FACTS = "tokens.json"
_TOKENIZER = "tokenizer.json"
_SIDES = ("source.spm", "target.spm")
# What transformers' clean_up_tokenization_spaces closes up.
_LOOSE = (" .", " ?", " !", " ,", " ' ", " n't", " 'm", " 's", " 've", " 're")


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
        plain = ([one for one in ids if one not in self._special] for ids in outputs)
        texts = [self._pieces.decode(ids) for ids in plain]
        for loose in _LOOSE if self._tidy else ():
            texts = [text.replace(loose, loose.strip()) for text in texts]
        return texts

    def _as_text(self, ids: Ids) -> Ids:
        """A literal </s> in a sentence must not end it."""
        if self._special.isdisjoint(ids):
            return ids
        return [self._unknown if one in self._special else one for one in ids]


class _SentencePieces:
    """Marian's and M2M100's: SentencePiece splits, and a vocabulary numbers the pieces."""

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
        pieces = [self._names[one] for one in ids if one in self._names]
        # By the source's model, as transformers does. It passes pieces that it lacks through.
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
