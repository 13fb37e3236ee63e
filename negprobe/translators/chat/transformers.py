"""Decoder-only models through transformers, which runs any architecture."""

from typing import Any

import torch
import transformers
from transformers import AutoModelForCausalLM, GenerationConfig

from negprobe.errors import NegprobeError, first_line
from negprobe.protocols import ModelSpec
from negprobe.translators.chat.local import LocalChat, Shape
from negprobe.translators.chat.template import Template
from negprobe.translators.devices import choose_device, is_out_of_memory
from negprobe.translators.huggingface.decoding import Ids
from negprobe.translators.huggingface.transformers import quiet_transformers
from negprobe.translators.model_files import weights_hash

_POSITIONS = 8192  # for a model that has no last position


class TransformersChat(LocalChat):
    def __init__(self, spec: ModelSpec, template: Template, max_tokens: int | None) -> None:
        if spec.dtype == "int8":
            raise NegprobeError("transformers can't compute in int8; give another --dtype")
        device = choose_device(spec.device)
        network = _load(spec)
        super().__init__(spec, template, max_tokens, _shape(network), device.type)
        try:
            self.network = network.to(device).eval()
        except RuntimeError as error:
            raise self._too_large() if is_out_of_memory(error) else error from None
        # Replaces the checkpoint's own settings, which often sample or penalise repeated words.
        self.network.generation_config = GenerationConfig(
            do_sample=False, eos_token_id=template.end_tokens, pad_token_id=template.end_tokens[0]
        )
        engine = f"{transformers.__version__}, torch {torch.__version__}"
        self.info = self._describe(weights_hash(spec.folder), "transformers", engine)

    def close(self) -> None:
        """Free the GPU for the next model."""
        del self.network
        torch.cuda.empty_cache()

    @torch.inference_mode()
    def generate(self, prompts: list[Ids], limits: list[int]) -> list[Ids]:
        width, pad = max(map(len, prompts)), self.template.end_tokens[0]
        ids = [[pad] * (width - len(prompt)) + prompt for prompt in prompts]
        mask = [[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in prompts]
        with quiet_transformers():
            sequences = self.network.generate(
                input_ids=self._tensor(ids),
                attention_mask=self._tensor(mask),
                max_new_tokens=max(limits),
            )
        return list(sequences[:, width:].tolist())

    @torch.inference_mode()
    def force(self, ids: Ids) -> list[float]:
        tokens = self._tensor([ids])
        with quiet_transformers():
            logits = self.network(input_ids=tokens[:, :-1], use_cache=False).logits[0]
        losses = torch.nn.functional.cross_entropy(logits.float(), tokens[0, 1:], reduction="none")
        return list((-losses).tolist())

    def _tensor(self, rows: list[Ids]) -> torch.Tensor:
        return torch.tensor(rows, device=self.network.device)


def _load(spec: ModelSpec) -> Any:
    try:
        with quiet_transformers():
            network, report = AutoModelForCausalLM.from_pretrained(
                spec.folder,
                dtype=getattr(torch, spec.dtype),
                output_loading_info=True,
                trust_remote_code=False,
            )
    except Exception as error:  # each file's parser has exceptions of its own
        raise NegprobeError(
            f"the model {spec.name!r} can't be loaded ({first_line(error)}); "
            "download or export it again, or serve it and give --endpoint"
        ) from error
    # transformers fills missing weights with random ones and only logs it.
    if missing := sorted(report["missing_keys"]):
        raise NegprobeError(
            f"the model {spec.name!r} lacks weights such as {missing[0]}; "
            "download or export it again"
        )
    return network


def _shape(network: Any) -> Shape:
    config = network.config.get_text_config()
    heads = getattr(config, "num_attention_heads", 1)
    head_size = getattr(config, "head_dim", None) or config.hidden_size // heads
    # CTranslate2 keeps a copy of the keys and values for each head that shares them.
    width = head_size * heads
    return Shape(
        positions=getattr(config, "max_position_embeddings", None) or _POSITIONS,
        vocabulary_size=config.vocab_size,
        token_bytes=2 * 4 * width * config.num_hidden_layers,
    )
