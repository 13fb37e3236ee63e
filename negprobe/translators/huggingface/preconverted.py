"""Reading a folder that the user converted for CTranslate2.

It has no configuration of the original model, so its family is told from its vocabulary.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from negprobe.errors import NegprobeError, first_line
from negprobe.protocols import ModelSpec
from negprobe.translators.huggingface.codecs import (
    PieceCodec,
    Pieces,
    SentencePieces,
    TokenizerFile,
)
from negprobe.translators.huggingface.engine import Converted
from negprobe.translators.huggingface.families import (
    Task,
    language_codes,
    marian_prefix,
    t5_prefix,
)
from negprobe.translators.huggingface.model_bin import Header, read_header
from negprobe.translators.model_files import UNLIMITED_POSITIONS, read_json

# Those of NLLB, M2M100 and mBART: deu_Latn, __de__ and de_DE.
_CODE = re.compile(r"[a-z]{3}_[A-Z][a-z]{3}|__[a-z]{2,3}__|[a-z]{2}_[A-Z]{2}")
_SPECIAL = re.compile(rf"</?s>|<(pad|unk|mask|blank|extra_id_\d+)>|madeupword\d+|{_CODE.pattern}")
_FIRST_MBART_CODES = 25
_TOKENIZERS = (
    "source.spm and target.spm for Marian, or else tokenizer.json or the SentencePiece model"
)


@dataclass(frozen=True)
class _Settings:
    """The entries of CTranslate2's config.json."""

    unk_token: str
    bos_token: str
    eos_token: str
    decoder_start_token: str | None
    add_source_bos: bool
    add_source_eos: bool


def read_preconverted(spec: ModelSpec) -> Converted:
    try:
        return _read(spec)
    except NegprobeError:
        raise
    except Exception as error:  # each file's parser has exceptions of its own
        raise NegprobeError(
            f"the CTranslate2 model {spec.name!r} can't be read ({first_line(error)}); "
            "convert it again"
        ) from error


def _read(spec: ModelSpec) -> Converted:
    header = read_header(spec.folder)
    if not header.is_seq2seq:
        raise NegprobeError(
            f"the CTranslate2 model {spec.name!r} is a {header.kind}; give a "
            "sequence-to-sequence model, or run it through --command"
        )
    settings = _settings(header, _optional_json(spec, "config.json"))
    tokenizer_config = _optional_json(spec, "tokenizer_config.json")
    source, target = (_vocabulary(spec.folder, side) for side in ["source", "target"])
    if len(target) != header.projection.shape[0]:
        raise ValueError("its vocabulary and its weights differ in size")
    start = settings.decoder_start_token
    controls = [settings.unk_token, settings.bos_token, settings.eos_token, *filter(None, [start])]
    # CTranslate2 takes and gives names, so one numbering serves both sides.
    names = list(dict.fromkeys([*target, *source, *controls]))
    numbers = {name: number for number, name in enumerate(names)}
    unknown, end = numbers[settings.unk_token], numbers[settings.eos_token]
    pieces = _pieces(spec, numbers, unknown)
    _require_fit(spec, pieces, [source, target])
    special = {numbers[name] for name in [*controls, *filter(_SPECIAL.fullmatch, names)]}
    task = _task(spec, header, settings, tokenizer_config, pieces, numbers)
    is_tidy = bool(tokenizer_config.get("clean_up_tokenization_spaces"))
    return Converted(
        spec.folder,
        header,
        PieceCodec(pieces, task, special | pieces.special, unknown, end, is_tidy),
        header.positions or UNLIMITED_POSITIONS,
        end,
        is_told_start=start is None,
        names=names,
        added=(settings.add_source_bos, settings.add_source_eos),
        banned=["<pad>"] if "<pad>" in target else [],
    )


def _optional_json(spec: ModelSpec, file: str) -> dict[str, Any]:
    return read_json(spec.folder / file, spec.name) if (spec.folder / file).exists() else {}


def _settings(header: Header, config: Mapping[str, Any]) -> _Settings:
    """CTranslate2 2 wrote no config.json, and kept these as flags in model.bin."""
    start: str | None = "<s>" if header.flag("with_target_bos", default=True) else "</s>"
    if header.flag("user_decoder_start_tokens"):
        start = None
    return _Settings(
        config.get("unk_token") or "<unk>",
        config.get("bos_token") or "<s>",
        config.get("eos_token") or "</s>",
        config.get("decoder_start_token", start),
        bool(config.get("add_source_bos", header.flag("with_source_bos"))),
        bool(config.get("add_source_eos", header.flag("with_source_eos"))),
    )


def _vocabulary(folder: Path, side: str) -> list[str]:
    for name in ["shared", side]:
        if (file := folder / f"{name}_vocabulary.json").exists():
            return list(json.loads(file.read_bytes()))
        if (file := folder / f"{name}_vocabulary.txt").exists():
            return re.split("\r?\n", file.read_bytes().decode())[:-1]
    raise ValueError(f"it has no shared_vocabulary.json or {side}_vocabulary.json")


def _pieces(spec: ModelSpec, numbers: dict[str, int], unknown: int) -> Pieces:
    sides = [spec.folder / "source.spm", spec.folder / "target.spm"]
    models = [*spec.folder.glob("*.model"), *spec.folder.glob("*.spm")]
    if all(side.exists() for side in sides):
        return SentencePieces(sides, numbers, unknown)
    if (spec.folder / "tokenizer.json").exists():
        return _Renumbered(spec.folder / "tokenizer.json", numbers, unknown)
    if len(models) == 1 and models[0] not in sides:
        return SentencePieces(models * 2, numbers, unknown)
    raise NegprobeError(
        f"the CTranslate2 model {spec.name!r} has no tokenizer, which the converters leave out; "
        f"copy the original model's into its folder ({_TOKENIZERS})"
    )


class _Renumbered(TokenizerFile):
    """A tokenizer.json whose tokens are numbered as the converted model's vocabulary has them."""

    def __init__(self, file: Path, numbers: dict[str, int], unknown: int) -> None:
        super().__init__(file)
        own = self.tokenizer.get_vocab()
        self._to_model = {own[name]: numbers[name] for name in own.keys() & numbers.keys()}
        self._from_model = {theirs: ours for ours, theirs in self._to_model.items()}
        self._unknown = unknown
        self.special = set(self._in_model(list(self.special)))

    def encode(self, text: str, side: int) -> list[int]:
        return self._in_model(super().encode(text, side))

    def decode(self, ids: list[int]) -> str:
        return super().decode([self._from_model[i] for i in ids if i in self._from_model])

    def frame(self) -> tuple[list[int], list[int]]:
        """Give the tokens that the tokenizer puts before and after a sentence."""
        framed = self.tokenizer.encode("a")
        ids, mask = self._in_model(framed.ids), framed.special_tokens_mask
        return ids[: mask.index(0)], ids[len(mask) - mask[::-1].index(0) :]

    def _in_model(self, ids: list[int]) -> list[int]:
        return [self._to_model.get(token, self._unknown) for token in ids]


def _require_fit(spec: ModelSpec, pieces: Pieces, vocabularies: list[list[str]]) -> None:
    """With another model's tokenizer, most pieces would silently become <unk>."""
    for side, vocabulary in enumerate(vocabularies):
        ours, theirs = (
            {name for name in names if not _SPECIAL.fullmatch(name)}
            for names in [vocabulary, pieces.vocabulary(side)]
        )
        if not theirs or 2 * len(ours & theirs) < min(len(ours), len(theirs)):
            raise NegprobeError(
                f"the tokenizer of the CTranslate2 model {spec.name!r} doesn't fit its "
                f"vocabulary; copy the original model's into its folder ({_TOKENIZERS})"
            )


def _is_marian(header: Header) -> bool:
    return header.flag("decoder/start_from_zero_embedding")


def _task(
    spec: ModelSpec,
    header: Header,
    settings: _Settings,
    tokenizer_config: Mapping[str, Any],
    pieces: Pieces,
    numbers: dict[str, int],
) -> Task:
    """Give the whole frame of a sentence, with any token that CTranslate2 adds itself."""
    end = numbers[settings.eos_token]
    lead = [numbers[settings.decoder_start_token or settings.eos_token]]
    begin = [numbers[settings.bos_token]] if settings.add_source_bos else []
    if _is_marian(header):
        prefix = marian_prefix(spec, [name for name in numbers if re.fullmatch(">>.+<<", name)])
        return Task(prefix, "", [*begin, numbers[prefix]] if prefix else begin, [end], lead)

    codes = {name.strip("_"): numbers[name] for name in filter(_CODE.fullmatch, numbers)}
    # A vocabulary of ordinary words may have a few that look like codes.
    if len(codes) >= _FIRST_MBART_CODES:
        source, target = language_codes(spec, codes)
        is_first_mbart = len(codes) == _FIRST_MBART_CODES
        before, after = [*begin, codes[source]], [end]
        if is_first_mbart or tokenizer_config.get("legacy_behaviour"):
            before, after = begin, [end, codes[source]]
        if is_first_mbart and settings.decoder_start_token is None:
            lead = []
        return Task(f"{source},{target}", "", before, after, [*lead, codes[target]])

    is_t5 = "encoder/layer_0/self_attention/relative_attention_bias" in header.variables
    prefix = t5_prefix(spec, {}) if is_t5 else (spec.prefix or "").strip() or None
    before, after = pieces.frame() if isinstance(pieces, _Renumbered) else ([], [])
    # OpenNMT's models take no end token, unless their config.json adds one.
    if is_t5 or tokenizer_config or settings.add_source_eos:
        after = after or [end]
    return Task(prefix, f"{prefix} " if prefix else "", before or begin, after, lead)
