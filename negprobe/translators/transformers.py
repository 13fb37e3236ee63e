"""Hugging Face sequence-to-sequence models through transformers, in float32."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, groupby
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer, GenerationConfig
from transformers.utils import logging

from negprobe.errors import NegprobeError, first_line
from negprobe.protocols import ModelInfo, ModelSpec, Translation
from negprobe.translators.abilities import Likelihood
from negprobe.translators.devices import choose_device
from negprobe.translators.families import family_of
from negprobe.translators.folder import require_seq2seq, training_facts, weights_hash

# Source tokens times beams in one batch.
_BATCH_TOKENS = {"cpu": 5_000, "cuda": 16_000}
# Scoring holds a logit for each token of a batch and each entry of the vocabulary.
_BATCH_LOGITS = 50_000_000
# T5 has no last position, but this is the length that it was trained on.
_POSITIONS = 512


class TransformersTranslator:
    def __init__(self, spec: ModelSpec) -> None:
        self._spec = spec
        self._device = choose_device(spec.device)
        self._tokenizer, network = _load(spec)
        self._family = family_of(spec, self._tokenizer, network)
        self._network = network.to(self._device).eval()
        self._positions: int = getattr(network.config, "max_position_embeddings", _POSITIONS)
        # Replaces the checkpoint's own settings, so that the signature says all there is to say.
        self._network.generation_config = _decoding(network.config, self._family.lead, spec.beam)
        self.info = ModelInfo(
            name=spec.name,
            weights=weights_hash(spec.folder),
            backend="transformers",
            precision="float32",
            beam=spec.beam,
            prefix=self._family.prefix,
            usual_words=training_facts(spec.folder, spec.name).get("usual_words"),
        )

    def translate(self, sentences: Sequence[str]) -> list[Translation]:
        sources = [self._family.source_ids(sentence) for sentence in sentences]
        results = [Translation("", "too_long")] * len(sources)
        tokens = _BATCH_TOKENS[self._device.type] // self._spec.beam
        batches = list(self._batches([len(source) for source in sources], tokens))[::-1]
        with quiet_transformers(), _workers(self._device, len(batches)) as pool:
            outputs = pool.map(self._generate, ([sources[i] for i in batch] for batch in batches))
            for i, translation in zip(chain(*batches), chain.from_iterable(outputs), strict=True):
                results[i] = translation
        return results

    def score(self, sources: Sequence[str], targets: Sequence[str]) -> list[Likelihood | None]:
        inputs = [self._family.source_ids(source) for source in sources]
        outputs = [self._family.lead + self._family.target_ids(target) for target in targets]
        lengths = [max(map(len, both)) for both in zip(inputs, outputs, strict=True)]
        results: list[Likelihood | None] = [None] * len(inputs)
        for batch in self._batches(lengths, _BATCH_LOGITS // len(self._tokenizer)):
            likelihoods = self._force([inputs[i] for i in batch], [outputs[i] for i in batch])
            for i, likelihood in zip(batch, likelihoods, strict=True):
                results[i] = likelihood
        return results

    def _batches(self, lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
        """Indices of the items that fit the model, in groups that share an output limit."""
        fitting = [i for i, length in enumerate(lengths) if length <= self._positions]
        fitting.sort(key=lengths.__getitem__)
        for _, alike in groupby(fitting, key=lambda i: self._output_limit(lengths[i])):
            indices = list(alike)
            size = self._spec.batch_size or max(1, tokens // lengths[indices[-1]])
            yield from (indices[start : start + size] for start in range(0, len(indices), size))

    def _output_limit(self, source_tokens: int) -> int:
        """A function of the sentence alone, so no result depends on what else is in its batch."""
        rounded = -(-source_tokens // 8) * 8
        return min(2 * rounded + 16, self._positions - 1)

    def _padded(self, rows: list[list[int]]) -> Any:
        batch = self._tokenizer.pad({"input_ids": rows}, padding_side="right", return_tensors="pt")
        return batch.to(self._device)

    @torch.inference_mode()
    def _generate(self, sources: list[list[int]]) -> list[Translation]:
        limit = self._output_limit(len(sources[0]))
        sequences = self._network.generate(**self._padded(sources), max_new_tokens=limit)
        outputs = sequences[:, len(self._family.lead) :].tolist()
        texts = self._tokenizer.batch_decode(outputs, skip_special_tokens=True)
        return [
            Translation(text, "ok" if self._network.config.eos_token_id in ids else "truncated")
            for text, ids in zip(texts, outputs, strict=True)
        ]

    @torch.inference_mode()
    def _force(self, sources: list[list[int]], outputs: list[list[int]]) -> list[Likelihood]:
        """The likelihood of what follows the lead in each output."""
        lead = len(self._family.lead)
        ids = self._padded(outputs).input_ids
        logits = self._network(**self._padded(sources), decoder_input_ids=ids[:, :-1]).logits
        logits[..., self._tokenizer.pad_token_id] = -torch.inf
        chosen = logits.log_softmax(-1).gather(-1, ids[:, 1:, None])[..., 0]
        return [
            Likelihood(row[lead - 1 : len(output) - 1].sum().item(), len(output) - lead)
            for row, output in zip(chosen, outputs, strict=True)
        ]


@contextmanager
def _workers(device: torch.device, batches: int) -> Iterator[ThreadPoolExecutor]:
    """Two batches on half of the cores each are done sooner than one after the other on all."""
    threads = torch.get_num_threads()
    count = max(1, min(2, threads, batches)) if device.type == "cpu" else 1
    pool = ThreadPoolExecutor(
        count, initializer=torch.set_num_threads, initargs=(threads // count,)
    )
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)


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


def _load(spec: ModelSpec) -> tuple[Any, Any]:
    require_seq2seq(spec.folder, spec.name)
    remedy = "download or export it again"
    try:
        with quiet_transformers():
            config = AutoConfig.from_pretrained(spec.folder, trust_remote_code=False)
            _require_tokenizer(spec, config.model_type, remedy)
            tokenizer = AutoTokenizer.from_pretrained(spec.folder, trust_remote_code=False)
            network, report = AutoModelForSeq2SeqLM.from_pretrained(
                spec.folder, dtype=torch.float32, output_loading_info=True, trust_remote_code=False
            )
    except NegprobeError:
        raise
    except Exception as error:  # each file's parser has exceptions of its own
        raise NegprobeError(
            f"the model {spec.name!r} can't be loaded ({first_line(error)}); {remedy}"
        ) from error
    # transformers fills missing weights with random ones and only logs it.
    if missing := sorted(key for key in report["missing_keys"] if "embed_positions" not in key):
        raise NegprobeError(f"the model {spec.name!r} lacks weights such as {missing[0]}; {remedy}")
    return tokenizer, network


def _require_tokenizer(spec: ModelSpec, kind: str, remedy: str) -> None:
    """Without its files, transformers makes a tokenizer that knows no word."""
    marian = [["source.spm"], ["target.spm"], ["vocab.json"]]
    for choices in marian if kind == "marian" else [["tokenizer.json", "*.model", "vocab*.json"]]:
        if not any(file for pattern in choices for file in spec.folder.glob(pattern)):
            raise NegprobeError(f"the model {spec.name!r} has no {choices[0]}; {remedy}")


def _decoding(config: Any, lead: Sequence[int], beam: int) -> GenerationConfig:
    """Marian's own search. No end token is forced at the limit, so that a cut-off shows."""
    return GenerationConfig(
        num_beams=beam,
        do_sample=False,
        early_stopping=beam > 1,
        renormalize_logits=True,
        suppress_tokens=[config.pad_token_id],
        pad_token_id=config.pad_token_id,
        eos_token_id=config.eos_token_id,
        decoder_start_token_id=lead[0],
        forced_bos_token_id=lead[1] if len(lead) > 1 else None,
    )
