"""Marian through transformers, in float32."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

import torch
from transformers import GenerationConfig, MarianMTModel, MarianTokenizer
from transformers.utils import logging

from negprobe.catalogue import catalogue
from negprobe.errors import NegprobeError, first_line
from negprobe.languages import Pair
from negprobe.protocols import ModelInfo, ModelSpec, Translation
from negprobe.translators.devices import choose_device
from negprobe.translators.folder import require_marian, training_facts, weights_hash

# Source tokens times beams in one batch.
_BATCH_TOKENS = {"cpu": 3_000, "cuda": 16_000}


class MarianTranslator:
    def __init__(self, spec: ModelSpec) -> None:
        self._device = choose_device(spec.device)
        self._tokenizer, network = _load(spec)
        self._network = network.to(self._device).eval()
        self._beam = spec.beam
        self._positions: int = network.config.max_position_embeddings
        # Replaces the checkpoint's own settings, so that the signature says all there is to say.
        self._network.generation_config = _decoding(network, spec.beam)
        self.info = ModelInfo(
            name=spec.name,
            weights=weights_hash(spec.folder),
            backend="transformers",
            precision="float32",
            beam=spec.beam,
            prefix=_prefix(spec, self._tokenizer.supported_language_codes),
            usual_words=training_facts(spec.folder, spec.name).get("usual_words"),
        )

    def translate(self, sentences: Sequence[str]) -> list[Translation]:
        sources = [self._encode(sentence) for sentence in sentences]
        results = [Translation("", "too_long")] * len(sources)
        fitting = [i for i, source in enumerate(sources) if len(source) <= self._positions]
        fitting.sort(key=lambda i: len(sources[i]))
        for limit, alike in groupby(fitting, key=lambda i: self._output_limit(len(sources[i]))):
            indices = list(alike)
            cost = len(sources[indices[-1]]) * self._beam
            size = max(1, _BATCH_TOKENS[self._device.type] // cost)
            for start in range(0, len(indices), size):
                batch = indices[start : start + size]
                translations = self._generate([sources[i] for i in batch], limit)
                for i, translation in zip(batch, translations, strict=True):
                    results[i] = translation
        return results

    def _encode(self, sentence: str) -> list[int]:
        # By pieces, since the tokenizer would read a literal </s> or >>fra<< as a control token.
        pieces = self._tokenizer.spm_source.encode(sentence, out_type=str)
        vocabulary, unknown = self._tokenizer.encoder, self._tokenizer.unk_token_id
        prefix = [vocabulary[self.info.prefix]] if self.info.prefix else []
        ids = [vocabulary.get(piece, unknown) for piece in pieces]
        return [*prefix, *ids, self._tokenizer.eos_token_id]

    def _output_limit(self, source_tokens: int) -> int:
        """A function of the sentence alone, so no result depends on what else is in its batch."""
        rounded = -(-source_tokens // 8) * 8
        return min(2 * rounded + 16, self._positions - 1)

    @torch.inference_mode()
    def _generate(self, sources: list[list[int]], limit: int) -> list[Translation]:
        inputs = self._tokenizer.pad({"input_ids": sources}, return_tensors="pt").to(self._device)
        with quiet_transformers():
            outputs = self._network.generate(**inputs, max_new_tokens=limit)[:, 1:].tolist()
        texts = self._tokenizer.batch_decode(outputs, skip_special_tokens=True)
        return [
            Translation(text, "ok" if self._network.config.eos_token_id in ids else "truncated")
            for text, ids in zip(texts, outputs, strict=True)
        ]


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hold back its progress bars and log lines, then give the caller's settings back."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def _load(spec: ModelSpec) -> tuple[MarianTokenizer, MarianMTModel]:
    require_marian(spec.folder, spec.name)
    remedy = "download or export it again"
    for file in ["source.spm", "target.spm", "vocab.json"]:
        if not (spec.folder / file).is_file():
            raise NegprobeError(f"the model {spec.name!r} has no {file}; {remedy}")
    try:
        with quiet_transformers():
            tokenizer = MarianTokenizer.from_pretrained(spec.folder)
            network, report = MarianMTModel.from_pretrained(
                spec.folder, dtype=torch.float32, output_loading_info=True
            )
    except Exception as error:  # each file's parser has exceptions of its own
        raise NegprobeError(
            f"the model {spec.name!r} can't be loaded ({first_line(error)}); {remedy}"
        ) from error
    # transformers fills missing weights with random ones and only logs it.
    if missing := sorted(key for key in report["missing_keys"] if "embed_positions" not in key):
        raise NegprobeError(f"the model {spec.name!r} lacks weights such as {missing[0]}; {remedy}")
    return tokenizer, network


def _decoding(network: MarianMTModel, beam: int) -> GenerationConfig:
    """Marian's own search. No end token is forced at the limit, so that a cut-off shows."""
    config = network.config
    return GenerationConfig(
        num_beams=beam,
        do_sample=False,
        early_stopping=beam > 1,
        renormalize_logits=True,
        suppress_tokens=[config.pad_token_id],
        pad_token_id=config.pad_token_id,
        eos_token_id=config.eos_token_id,
        decoder_start_token_id=config.decoder_start_token_id,
    )


def _prefix(spec: ModelSpec, codes: Sequence[str]) -> str | None:
    """The target-language token. One that the model lacks would silently become <unk>."""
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
