"""How each family of Hugging Face models is told what to translate, and into which language."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from negprobe.errors import NegprobeError
from negprobe.languages import NAMES, Pair
from negprobe.languages.descriptions import described
from negprobe.protocols import ModelSpec
from negprobe.translators.catalogue import catalogue


@dataclass(frozen=True)
class Task:
    """How a model is told to translate one pair."""

    prefix: str | None
    prompt: str
    """The text before each sentence."""
    before: list[int]
    after: list[int]
    """`before` and `after` are the tokens around the prompt and the sentence."""
    lead: list[int]


class Plain:
    """A model that is told nothing, or only the text of --prefix."""

    def __init__(self, spec: ModelSpec, tokenizer: Any, network: Any) -> None:
        self._tokenizer = tokenizer
        settings = network.generation_config
        lead = [settings.decoder_start_token_id, settings.forced_bos_token_id]
        self.lead: list[int] = [token for token in lead if token is not None]
        """The tokens that the decoder is given before its first choice."""
        self.prefix = self._instruct(spec, network.config)
        """What the signature records of the model's instructions."""
        self._special = set(tokenizer.all_special_ids)
        bare, framed = (tokenizer.encode("a", add_special_tokens=add) for add in [False, True])
        start = next(i for i in range(len(framed)) if framed[i : i + len(bare)] == bare)
        self._before, self._after = framed[:start], framed[start + len(bare) :]

    def source_ids(self, sentence: str) -> list[int]:
        return [*self._before, *self._ids(self._prompt(sentence)), *self._after]

    def target_ids(self, sentence: str) -> list[int]:
        return [*self._ids(sentence), self._tokenizer.eos_token_id]

    def texts(self, outputs: list[list[int]]) -> list[str]:
        return list(self._tokenizer.batch_decode(outputs, skip_special_tokens=True))

    def task(self) -> Task:
        """Give the model's instructions as plain data, to be kept with its conversion."""
        return Task(self.prefix, self._prompt(""), self._before, self._after, self.lead)

    def _instruct(self, spec: ModelSpec, config: Any) -> str | None:
        return (spec.prefix or "").strip() or None

    def _prompt(self, sentence: str) -> str:
        return f"{self.prefix} {sentence}" if self.prefix else sentence

    def _ids(self, text: str) -> list[int]:
        """A literal </s> in a sentence must not end it."""
        ids = self._tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)
        return [self._tokenizer.unk_token_id if token in self._special else token for token in ids]


class T5(Plain):
    def _instruct(self, spec: ModelSpec, config: Any) -> str | None:
        return t5_prefix(spec, getattr(config, "task_specific_params", None) or {})


class Multilingual(Plain):
    """M2M100, NLLB and mBART. --prefix may name the codes, as TARGET or SOURCE,TARGET."""

    def _instruct(self, spec: ModelSpec, config: Any) -> str:
        codes = getattr(self._tokenizer, "lang_code_to_id", None) or {
            token: index
            for token, index in self._tokenizer.get_vocab().items()
            if re.fullmatch("[a-z]{3}_[A-Z][a-z]{3}", token)
        }
        source, target = language_codes(spec, codes)
        self._tokenizer.src_lang = source
        # The first mBART starts from the code; the others from their end token, then the code.
        is_first_mbart = type(self._tokenizer).__name__.startswith("MBartTokenizer")
        self.lead = [codes[target]] if is_first_mbart else [config.eos_token_id, codes[target]]
        return f"{source},{target}"

    def texts(self, outputs: list[list[int]]) -> list[str]:
        # M2M100's tokenizer would spell out the language codes, which follow its vocabulary.
        words = len(getattr(self._tokenizer, "encoder", self._tokenizer))
        return super().texts([[token for token in ids if token < words] for ids in outputs])

    def _prompt(self, sentence: str) -> str:
        return sentence


class Marian(Plain):
    def source_ids(self, sentence: str) -> list[int]:
        prefix = [self.prefix] if self.prefix else []
        # By pieces, since the tokenizer would read a literal </s> or >>fra<< as a control token.
        pieces = self._tokenizer.spm_source.encode(sentence, out_type=str)
        return self._look_up(prefix + pieces, self._tokenizer.encoder)

    def target_ids(self, sentence: str) -> list[int]:
        tokenizer = self._tokenizer
        vocabulary = tokenizer.target_encoder if tokenizer.separate_vocabs else tokenizer.encoder
        return self._look_up(tokenizer.spm_target.encode(sentence, out_type=str), vocabulary)

    def task(self) -> Task:
        before = [self._tokenizer.encoder[self.prefix]] if self.prefix else []
        return replace(super().task(), prompt="", before=before)

    def _look_up(self, pieces: list[str], vocabulary: Mapping[str, int]) -> list[int]:
        unknown = vocabulary[str(self._tokenizer.unk_token)]
        return [*(vocabulary.get(piece, unknown) for piece in pieces), self._tokenizer.eos_token_id]

    def _instruct(self, spec: ModelSpec, config: Any) -> str | None:
        self.lead = [config.decoder_start_token_id]
        return marian_prefix(spec, self._tokenizer.supported_language_codes)


def family_of(spec: ModelSpec, tokenizer: Any, network: Any) -> Plain:
    kind = network.config.model_type
    if kind == "marian":
        return Marian(spec, tokenizer, network)
    if hasattr(tokenizer, "set_src_lang_special_tokens"):
        return Multilingual(spec, tokenizer, network)
    return (T5 if kind.endswith("t5") else Plain)(spec, tokenizer, network)


def t5_prefix(spec: ModelSpec, tasks: Mapping[str, Any]) -> str | None:
    if spec.prefix is not None:
        return spec.prefix.strip() or None
    pair = Pair.parse(spec.pair)
    if task := tasks.get(f"translation_{pair.source}_to_{pair.target}"):
        return str(task["prefix"]).strip()
    source, target = (NAMES.get(code, code) for code in [pair.source, pair.target])
    raise NegprobeError(
        f"the model {spec.name!r} names no task for {pair}; if it was trained for that, give "
        f"its --prefix, such as 'translate {source} to {target}:', or '' for none"
    )


def marian_prefix(spec: ModelSpec, codes: Collection[str]) -> str | None:
    """Choose the target-language token. An unknown one would silently become <unk>."""
    if spec.prefix == "" or (spec.prefix is None and not codes):
        return None
    entry = catalogue().pairs.get(spec.pair)
    usual = [entry and entry.prefix, f">>{Pair.parse(spec.pair).target}<<"]
    for prefix in [spec.prefix] if spec.prefix else usual:
        if prefix and prefix in codes:
            return prefix
    raise NegprobeError(
        f"the model {spec.name!r} has no language prefix {spec.prefix or 'for ' + spec.pair}; "
        + (f"give --prefix one of {' '.join(sorted(codes)[:40])}" if codes else "drop --prefix")
    )


def language_codes(spec: ModelSpec, codes: Mapping[str, int]) -> tuple[str, str]:
    """Choose the codes of the source and the target."""
    pair = Pair.parse(spec.pair)
    source, _, target = (spec.prefix or "").replace(" ", "").rpartition(",")
    return (
        _code(source or pair.source, codes, spec.name),
        _code(target or pair.target, codes, spec.name),
    )


def _code(language: str, codes: Mapping[str, int], name: str) -> str:
    """Find the model's code for a language. One that it lacks would silently become <unk>."""
    for code in [language, described(language).nllb_code, catalogue().nllb_codes.get(language)]:
        if code and code in codes:
            return code
    matches = [code for code in codes if code.startswith(f"{language}_")]
    if len(matches) == 1:
        return matches[0]
    near = sorted(codes, key=lambda code: (code[:2] != language[:2], code[0] != language[0], code))
    raise NegprobeError(
        f"the model {name!r} has no one language code for {language!r}; give --prefix TARGET or "
        f"SOURCE,TARGET with its codes, such as {' '.join((matches or near)[:20])}"
    )
