"""Hugging Face sequence-to-sequence models through transformers."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import torch
import transformers
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer, GenerationConfig
from transformers.utils import logging

from negprobe.errors import NegprobeError, first_line
from negprobe.languages import Pair
from negprobe.protocols import Likelihood, ModelSpec
from negprobe.translators.catalogue import catalogue
from negprobe.translators.devices import choose_device, is_out_of_memory
from negprobe.translators.huggingface.decoding import BatchedTranslator, Ids
from negprobe.translators.huggingface.families import Plain, family_of
from negprobe.translators.huggingface.memory import Footprint
from negprobe.translators.huggingface.stale_head import tie_stale_head
from negprobe.translators.model_files import (
    UNLIMITED_POSITIONS,
    mended_info,
    model_info,
    require_seq2seq,
)

_BATCH_TOKENS = {"cpu": 5_000, "cuda": 64_000}
_LOGIT_COPIES = 8


class TransformersTranslator(BatchedTranslator):
    codec: Plain

    def __init__(self, spec: ModelSpec, is_reference: bool = False) -> None:
        """A reference serves a conversion, and leaves it to that to tell of any mending."""
        if spec.dtype == "int8":
            raise NegprobeError("transformers can't compute in int8; give another --dtype")
        self._device = choose_device(spec.device)
        self.tokenizer, network = _load(spec)
        super().__init__(
            spec, _BATCH_TOKENS[self._device.type], _footprint(network), self._device.type
        )
        self._copies = 2 if self._device.type == "cpu" else 1
        self.codec = family_of(spec, self.tokenizer, network)
        self.positions = getattr(network.config, "max_position_embeddings", UNLIMITED_POSITIONS)
        self.end_token = network.config.eos_token_id
        tables = [network.get_input_embeddings(), network.get_output_embeddings()]
        self._tokens_known = max(len(table.weight) for table in tables)
        # Replaces the checkpoint's own settings, so that the signature says all there is to say.
        network.generation_config = _decoding(network.config, self.codec.lead, spec.beam)
        self.is_mended = network.config.model_type == "marian" and self._mend(network)
        try:
            self.network = network.to(self._device).eval()
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
            raise NegprobeError(
                f"the model {spec.name!r} doesn't fit in the GPU's memory; use --device cpu"
            ) from error
        engine = f"{transformers.__version__}, torch {torch.__version__}, {self._device.type}"
        self.info = model_info(spec, "transformers", engine, self.codec.prefix)
        if self.is_mended and not is_reference:
            self.info = mended_info(self.info)

    def _mend(self, network: Any) -> bool:
        known = catalogue().check_sentences
        sentences = known.get(Pair.parse(self._spec.pair).source, known["en"])
        with quiet_transformers():
            return tie_stale_head(network, list(map(self.codec.source_ids, sentences)))

    def close(self) -> None:
        """Free the GPU for the next model."""
        del self.network
        torch.cuda.empty_cache()

    @torch.inference_mode()
    def _generate(self, sources: list[Ids], limit: int, count: int = 1) -> list[Ids]:
        sequences = self.network.generate(
            **self._padded(sources),
            max_new_tokens=limit,
            num_beams=self._beam(count),
            early_stopping=self._beam(count) > 1,
            num_return_sequences=count,
        )
        return list(sequences[:, len(self.codec.lead) :].tolist())

    @torch.inference_mode()
    def _force(self, sources: list[Ids], outputs: list[Ids]) -> list[Likelihood]:
        lead = len(self.codec.lead)
        ids = self._padded(outputs).input_ids
        logits = self.network(**self._padded(sources), decoder_input_ids=ids[:, :-1]).logits
        logits[..., self.tokenizer.pad_token_id] = -torch.inf
        chosen = logits.float().log_softmax(-1).gather(-1, ids[:, 1:, None])[..., 0].cpu()
        return [
            Likelihood(row[lead - 1 : len(output) - 1].sum().item(), len(output) - lead)
            for row, output in zip(chosen, outputs, strict=True)
        ]

    def _padded(self, rows: list[Ids]) -> Any:
        if max(map(max, rows)) >= self._tokens_known:
            raise NegprobeError(
                f"the tokenizer of the model {self._spec.name!r} has tokens that its weights lack; "
                "give it the tokenizer that it was trained with"
            )
        batch = self.tokenizer.pad({"input_ids": rows}, padding_side="right", return_tensors="pt")
        return batch.to(self._device)

    @contextmanager
    def _workers(self, batches: int) -> Iterator[ThreadPoolExecutor]:
        """Two batches on half of the cores each are done sooner than one after the other on all."""
        threads = torch.get_num_threads()
        count = max(1, min(self._copies, threads, batches))
        pool = ThreadPoolExecutor(
            count, initializer=torch.set_num_threads, initargs=(threads // count,)
        )
        try:
            with quiet_transformers(), pool:
                yield pool
        finally:
            torch.set_num_threads(threads)


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hold back transformers' progress bars and log lines, then give the caller's settings back."""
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
                spec.folder,
                dtype=getattr(torch, spec.dtype),
                output_loading_info=True,
                trust_remote_code=False,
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


def _footprint(network: Any) -> Footprint:
    config = network.get_decoder().config
    vocabulary, width = network.get_output_embeddings().weight.shape
    names = ["decoder_layers", "num_decoder_layers", "num_hidden_layers"]
    layers = next(filter(None, (getattr(config, name, None) for name in names)), 1)
    # The attention of the largest T5s is wider than their embeddings.
    width = max(width, getattr(config, "d_kv", 0) * getattr(config, "num_heads", 0))
    return Footprint(vocabulary, layers, width, _LOGIT_COPIES)


def _decoding(config: Any, lead: Sequence[int], beam: int) -> GenerationConfig:
    """This is Marian's own search. No end token is forced at the limit, so that a cut-off shows."""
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
