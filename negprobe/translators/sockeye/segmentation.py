"""From text to a Sockeye model's tokens, and back."""

import io
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import redirect_stderr
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from negprobe.errors import NegprobeError, first_line, unknown
from negprobe.files import files_hash, user_path
from negprobe.languages import UNSPACED
from negprobe.reading.tokenised import join_subwords

FORMS = {"chars": "chars", "words": "words", "spm": "spm:FILE", "bpe": "bpe:FILE"}

_MOSES = "moses+"
_SPACE = "▁"
_NO_SPACE = "none"
_WIDE = "[\u3000-\u9fff\uff00-\uffef]"
_SPACE_IN_UNSPACED = re.compile(f"(?<={_WIDE}) | (?={_WIDE})")

Split = Callable[[str], Sequence[str]]
Join = Callable[[Sequence[str]], str]


@dataclass(frozen=True)
class Preprocessing:
    """A value of --preprocess: `[moses+]KIND[:ARGUMENT]`."""

    kind: str
    argument: str = ""
    moses: bool = False

    @classmethod
    def parse(cls, text: str) -> Self:
        kind, _, argument = text.removeprefix(_MOSES).partition(":")
        if kind not in FORMS:
            raise unknown("preprocessing", text, FORMS.values())
        parsed = cls(kind, argument, text.startswith(_MOSES))
        if parsed.has_file and not argument:
            raise NegprobeError(f"the preprocessing {kind} needs its file; write {FORMS[kind]}")
        return parsed

    @property
    def has_file(self) -> bool:
        return self.kind in {"spm", "bpe"}

    def file(self, model: Path) -> Path:
        """Find the file where it was named or, failing that, in the model's folder."""
        for path in [user_path(self.argument), model / self.argument]:
            if path.is_file():
                return path
        raise NegprobeError(f"there is no file {self.argument} for --preprocess; check the path")

    def signature(self, model: Path) -> str:
        """Write the value with the hash of its file in place of the path."""
        return str(
            replace(self, argument=files_hash([self.file(model)])) if self.has_file else self
        )

    def __str__(self) -> str:
        return f"{_MOSES if self.moses else ''}{self.kind}:{self.argument}".removesuffix(":")


@dataclass(frozen=True)
class Segmenter:
    _split: Split
    _join: Join

    def split(self, text: str) -> list[str]:
        # Sockeye splits at any Unicode space, so no token may hold one.
        return " ".join(self._split(" ".join(text.split()))).split()

    def join(self, tokens: Sequence[str]) -> str:
        return " ".join(self._join(tokens).split())


def load_segmenter(
    preprocessing: Preprocessing, language: str, model: Path, vocabulary: Collection[str] = ()
) -> Segmenter:
    if preprocessing.kind == "chars":
        space = preprocessing.argument or _SPACE
        if vocabulary and language not in UNSPACED and space not in {*vocabulary, _NO_SPACE}:
            raise NegprobeError(
                f"the model has no token {space!r} for a space; give --preprocess chars:TOKEN, "
                f"or chars:{_NO_SPACE} if its text had no spaces"
            )
        split, join = _characters("" if space == _NO_SPACE else space)
    elif preprocessing.kind == "spm":
        split, join = _sentencepiece(preprocessing.file(model))
    elif preprocessing.kind == "bpe":
        split, join = _byte_pairs(preprocessing.file(model))
    else:
        split, join = str.split, " ".join
    if preprocessing.moses:
        escaped = any(token.startswith(("&apos;", "&quot;")) for token in vocabulary)
        split, join = _with_moses(split, join, language, escaped)
    if language in UNSPACED and preprocessing.kind in {"words", "bpe"}:
        return Segmenter(split, lambda tokens: _SPACE_IN_UNSPACED.sub("", join(tokens)))
    return Segmenter(split, join)


def apparent_kind(vocabulary: Collection[str]) -> str:
    """Guess the kind of preprocessing from a vocabulary."""
    tokens = [token for token in vocabulary if not re.fullmatch("<.+>", token)]
    longer = [token for token in tokens if len(token) > 1]
    if 20 * sum(token.endswith("@@") for token in longer) > len(longer):
        return "bpe"
    if 20 * sum(token.startswith(_SPACE) for token in longer) > len(longer):
        return "spm"
    return "chars" if 50 * len(longer) < len(tokens) else "words"


def _characters(space: str) -> tuple[Split, Join]:
    return (
        lambda text: [space if character == " " else character for character in text],
        lambda tokens: "".join(" " if token == space else token for token in tokens),
    )


def _sentencepiece(file: Path) -> tuple[Split, Join]:
    from sentencepiece import SentencePieceProcessor

    try:
        pieces = SentencePieceProcessor(model_file=str(file))
    except (OSError, RuntimeError, ValueError) as error:
        raise NegprobeError(
            f"{file} is not a SentencePiece model ({first_line(error)}); give the .model file"
        ) from error
    # A piece that this model lacks, as from a separate target model, is passed through as it is.
    return (
        lambda text: pieces.encode(text, out_type=str),
        lambda tokens: pieces.decode_pieces(list(tokens)).replace(_SPACE, " ") if tokens else "",
    )


def _byte_pairs(file: Path) -> tuple[Split, Join]:
    from subword_nmt.apply_bpe import BPE

    try:
        # On a malformed line, subword-nmt prints and exits.
        with file.open(encoding="utf-8-sig") as codes, redirect_stderr(io.StringIO()):
            merges = BPE(codes)
    except (SystemExit, ValueError) as error:
        raise NegprobeError(
            f"{file} is not a list of BPE merges; give the output of subword-nmt learn-bpe"
        ) from error
    return (
        lambda text: merges.segment_tokens(join_subwords(text).split()),
        lambda tokens: re.sub("@@( |$)", "", " ".join(tokens)),
    )


def _with_moses(split: Split, join: Join, language: str, escaped: bool) -> tuple[Split, Join]:
    from sacremoses import MosesDetokenizer, MosesTokenizer

    tokenizer, detokenizer = MosesTokenizer(language), MosesDetokenizer(language)
    return (
        lambda text: split(tokenizer.tokenize(text, escape=escaped, return_str=True)),
        lambda tokens: detokenizer.detokenize(join(tokens).split(), unescape=escaped),
    )
