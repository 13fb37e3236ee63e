"""A converted model's tokenizer, which needs neither torch nor transformers."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Protocol

from negprobe.translators.huggingface.decoding import Ids
from negprobe.translators.huggingface.families import Task

_FACTS = "tokens.json"
_TOKENIZER = "tokenizer.json"
_SIDES = ("source.spm", "target.spm")
# What transformers' clean_up_tokenization_spaces closes up.
_LOOSE = (" .", " ?", " !", " ,", " ' ", " n't", " 'm", " 's", " 've", " 're")


class Pieces(Protocol):
    """Splits text into numbered pieces. Side 0 is the source, and side 1 the target."""

    special: set[int]

    def encode(self, text: str, side: int) -> Ids: ...

    def decode(self, ids: Ids) -> str: ...

    def vocabulary(self, side: int) -> Iterable[str]: ...


class PieceCodec:
    """Puts a task's tokens around a sentence's pieces, and keeps control tokens out of text."""

    def __init__(
        self, pieces: Pieces, task: Task, special: set[int], unknown: int, end: int, tidy: bool
    ) -> None:
        self._pieces, self.task, self.lead = pieces, task, task.lead
        self._special, self._unknown, self._end, self._tidy = special, unknown, end, tidy

    def source_ids(self, sentence: str) -> Ids:
        ids = self._pieces.encode(self.task.prompt + sentence, side=0)
        return [*self.task.before, *self._as_text(ids), *self.task.after]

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


def export_tokenizer(tokenizer: Any, folder: Path) -> None:
    """Write what `stored_codec` needs of a transformers tokenizer."""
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


def stored_codec(folder: Path, task: Task) -> PieceCodec:
    facts = json.loads((folder / _FACTS).read_bytes())
    unknown = facts["unknown"]
    pieces = (
        SentencePieces([folder / name for name in _SIDES], facts["pieces"], unknown)
        if "pieces" in facts
        else TokenizerFile(folder / _TOKENIZER)
    )
    return PieceCodec(pieces, task, set(facts["special"]), unknown, facts["end"], facts["tidy"])


class SentencePieces:
    """In Marian and M2M100, SentencePiece splits the text and a vocabulary numbers the pieces."""

    def __init__(self, files: Sequence[Path], numbers: dict[str, int], unknown: int) -> None:
        from sentencepiece import SentencePieceProcessor

        self._sides = [SentencePieceProcessor(model_proto=file.read_bytes()) for file in files]
        self._numbers, self._unknown, self.special = numbers, unknown, {unknown}
        self._names = {number: piece for piece, number in numbers.items()}

    def encode(self, text: str, side: int) -> Ids:
        pieces = self._sides[side].encode(text, out_type=str)
        return [self._numbers.get(piece, self._unknown) for piece in pieces]

    def decode(self, ids: Ids) -> str:
        pieces = [self._names[token] for token in ids if token in self._names]
        # transformers too decodes with the source's model, which passes unknown pieces through.
        return str(self._sides[0].decode_pieces(pieces)).replace("▁", " ").strip()

    def vocabulary(self, side: int) -> Iterable[str]:
        return list(self._sides[side].id_to_piece(list(range(len(self._sides[side])))))


class TokenizerFile:
    def __init__(self, file: Path) -> None:
        from tokenizers import Tokenizer

        self.tokenizer = Tokenizer.from_file(str(file))
        self.tokenizer.encode_special_tokens = True
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        added = self.tokenizer.get_added_tokens_decoder()
        self.special = {number for number, token in added.items() if token.special}

    def encode(self, text: str, side: int) -> Ids:
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)

    def decode(self, ids: Ids) -> str:
        return str(self.tokenizer.decode(ids))

    def vocabulary(self, side: int) -> Iterable[str]:
        return list(self.tokenizer.get_vocab())
