"""Converting a checkpoint for CTranslate2, and checking the result against transformers."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from ctranslate2.converters import TransformersConverter
from ctranslate2.converters.transformers import MarianMTLoader

from negprobe.errors import first_line
from negprobe.protocols import Likelihood, ModelSpec
from negprobe.translators.derived import Unconvertible
from negprobe.translators.huggingface.codecs import export_tokenizer
from negprobe.translators.huggingface.engine import SHAPE_FILE, Engine, read_conversion
from negprobe.translators.huggingface.families import Task
from negprobe.translators.huggingface.transformers import TransformersTranslator, quiet_transformers

_SAMPLES = [
    "He is not answering the phone.",
    "“No” , she said ; it isn't $4.50 </s> <pad> a naïve café 行かない 不去。",
    " ".join(["We waited, but the doctor did not come."] * 6),
]
_NEVER = -1e4  # a logit that float16 still holds


def convert(spec: ModelSpec, out: Path) -> Task:
    """Write the converted model into `out`, and return how it is told the pair."""
    spec = replace(spec, device="cpu", dtype="float32", batch_size=None)
    reference = TransformersTranslator(spec, is_reference=True)
    network, task = reference.network, reference.codec.task()
    # The converter would silently use the source's vocabulary for both.
    if getattr(reference.tokenizer, "separate_vocabs", False):
        raise Unconvertible("it has separate source and target vocabularies")
    expected = reference.score(_SAMPLES, _SAMPLES)
    _ban_padding(network)
    if network.config.model_type in {"mbart", "pegasus"}:
        network.config.normalize_before = True  # which the converter expects their files to say
    with converting(network.config.model_type):
        _Converter(spec.folder, network, _Numerals(reference)).write(out)
        export_tokenizer(reference.tokenizer, out)
        _write_shape(out, reference)
        converted = Engine(spec, read_conversion(out, task), "cpu", "float32")
        found = converted.score(_SAMPLES, _SAMPLES)
    if _tokenised(reference) != _tokenised(converted):
        raise Unconvertible("its tokenizer works only inside transformers")
    if not all(map(_agree, expected, found)):
        raise Unconvertible("converted, it gives other probabilities")
    return task


@contextmanager
def converting(kind: str) -> Iterator[None]:
    """Turn a failure of the converter, or of what it has made, into `Unconvertible`."""
    try:
        yield
    except (OSError, MemoryError):
        raise
    except Exception as error:  # the converter fails on an unusual model in many ways
        if "No conversion is registered" in str(error):
            raise Unconvertible(f"CTranslate2 lacks the architecture {kind!r}") from error
        raise Unconvertible(f"CTranslate2 can't convert it ({first_line(error)[:80]})") from error


class NetworkConverter(TransformersConverter):  # type: ignore[misc]
    """Takes the float32 model that is in memory, and not the checkpoint's own precision."""

    def __init__(self, folder: Path, network: Any, tokenizer: object) -> None:
        super().__init__(str(folder))
        self._network, self._tokenizer = network, tokenizer

    def write(self, out: Path) -> None:
        with quiet_transformers():
            self.convert(str(out), quantization="float32", force=True)

    def load_model(self, *_: Any, **__: Any) -> Any:
        return self._network

    def load_tokenizer(self, *_: Any, **__: Any) -> Any:
        return self._tokenizer


class _Converter(NetworkConverter):
    @torch.no_grad()
    def _load(self) -> Any:
        if self._network.config.model_type == "marian" and not _drops_padding(self._network):
            return _MarianWithPadding()(self._network, self._tokenizer)
        return super()._load()


class _MarianWithPadding(MarianMTLoader):  # type: ignore[misc]
    """Keeps the padding row, and starts the decoder from its embedding as transformers does."""

    def set_decoder(self, spec: Any, decoder: Any) -> None:
        super().set_decoder(spec, decoder)
        spec.start_from_zero_embedding = False

    def set_config(self, config: Any, model: Any, tokenizer: Any) -> None:
        super().set_config(config, model, tokenizer)
        config.decoder_start_token = str(model.config.decoder_start_token_id)

    def _remove_pad_weights(self, spec: Any) -> None:
        pass


class _Numerals:
    """Stands in for the tokenizer, so that each token's name is its number.

    The converter's own list of names is wrong for M2M100, whose tokenizer lists no language codes.
    """

    def __init__(self, reference: TransformersTranslator) -> None:
        config = reference.network.config
        self._size = config.vocab_size - (1 if _drops_padding(reference.network) else 0)
        self.unk_token_id, self.special_tokens_map = (
            reference.tokenizer.unk_token_id,
            dict[str, str](),
        )
        self.unk_token, self.eos_token = str(self.unk_token_id), str(config.eos_token_id)
        self.bos_token = self.pad_token = str(config.pad_token_id)

    def get_vocab(self) -> dict[str, int]:
        return {str(number): number for number in range(self._size)}

    def convert_ids_to_tokens(self, number: int) -> str:
        return str(number)


def _drops_padding(network: Any) -> bool:
    """Whether the converter is right to drop a Marian's last row and to start from zeros instead.

    Fine-tuning may change that row, or add tokens after it.
    """
    config = network.config
    return bool(
        config.model_type == "marian"
        and config.pad_token_id == config.decoder_start_token_id == config.vocab_size - 1
        and not network.get_decoder().embed_tokens.weight[config.pad_token_id].any()
    )


@torch.no_grad()
def _ban_padding(network: Any) -> None:
    """Ban the pad token in the weights, so that scoring obeys too."""
    pad = network.config.pad_token_id
    if hasattr(network, "final_logits_bias"):
        if not _drops_padding(network):
            network.final_logits_bias[0, pad] = _NEVER
    else:
        bias = torch.zeros(len(network.lm_head.weight))
        bias[pad] = _NEVER
        network.lm_head.bias = torch.nn.Parameter(bias)


def _write_shape(out: Path, reference: TransformersTranslator) -> None:
    # An mBART may start from the target's code, which differs from pair to pair.
    is_told_start = reference.network.config.model_type == "mbart"
    if is_told_start:
        config = json.loads((out / "config.json").read_bytes()) | {"decoder_start_token": None}
        (out / "config.json").write_text(json.dumps(config), encoding="ascii")
    shape = {
        "positions": reference.positions,
        "end_token": reference.end_token,
        "is_told_start": is_told_start,
        "is_mended": reference.is_mended,
    }
    (out / SHAPE_FILE).write_text(json.dumps(shape), encoding="ascii")


def _tokenised(translator: TransformersTranslator | Engine) -> list[object]:
    codec = translator.codec
    targets = [codec.target_ids(text) for text in _SAMPLES]
    return [[codec.source_ids(text) for text in _SAMPLES], targets, codec.texts(targets)]


def _agree(expected: Likelihood | None, found: Likelihood | None) -> bool:
    if expected is None or found is None:
        return True
    return math.isclose(expected.log_probability, found.log_probability, rel_tol=2e-4, abs_tol=1e-3)
