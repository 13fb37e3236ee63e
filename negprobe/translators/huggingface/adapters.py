"""Merging a PEFT adapter into its base, and checking that the result is the adapted model."""

import warnings
from collections import Counter
from pathlib import Path
from typing import Any

import torch
from peft import PeftConfig, PeftModel
from peft.tuners.tuners_utils import BaseTunerLayer
from peft.utils import load_peft_weights
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM

from negprobe.errors import NegprobeError, first_line
from negprobe.files import scratch_folder
from negprobe.translators.huggingface.transformers import quiet_transformers
from negprobe.translators.model_files import ADAPTER_CONFIG, is_adapter, link_or_copy, weight_files


def merge(adapter: Path, base: Path, out: Path, name: str) -> None:
    """Write the merged weights and their configuration into `out`, in float32."""
    try:
        with quiet_transformers(), warnings.catch_warnings(action="ignore"), torch.no_grad():
            expected = _save_merged(adapter, base, out, name)
            found = _log_probabilities(_load(out))
    except NegprobeError:
        raise
    except Exception as error:  # peft and each file's parser have exceptions of their own
        if isinstance(error, OSError) and error.errno:
            raise
        raise NegprobeError(
            f"the PEFT adapter {name!r} can't be merged into its base ({first_line(error)[:200]}); "
            "check that it was trained on that model, or run it through --command"
        ) from error
    if not torch.allclose(expected, found, rtol=1e-3, atol=1e-2):
        raise NegprobeError(
            f"merged into its base, the PEFT adapter {name!r} gives other probabilities; "
            "run it through --command"
        )


def _save_merged(adapter: Path, base: Path, out: Path, name: str) -> torch.Tensor:
    """Return what the model says before the merge."""
    config = PeftConfig.from_pretrained(str(adapter))
    if config.is_prompt_learning or config.is_adaption_prompt:
        raise NegprobeError(
            f"the PEFT adapter {name!r} is a learnt prompt, which has no weights to merge; "
            "run it through --command"
        )
    network = _load_base(base, out)
    _make_room_for_tokens(network, adapter)
    is_tied_marian = network.config.model_type == "marian" and _is_tied(network)
    adapted = PeftModel.from_pretrained(network, str(adapter), torch_device="cpu")
    # from_pretrained only warns of weights that it lacks, and says nothing of those that it drops.
    report = adapted.load_adapter(str(adapter), "default", torch_device="cpu")
    if misfits := [*report.missing_keys, *report.unexpected_keys]:
        raise ValueError(f"only one of them has {misfits[0]}")
    expected = _log_probabilities(adapted.eval())
    _untie_adapted(adapted)
    merged = adapted.merge_and_unload(safe_merge=True)
    if is_tied_marian and not _is_tied(merged):
        _declare_untied(merged)
    merged.save_pretrained(out)
    return expected


def _load_base(base: Path, out: Path) -> Any:
    if not is_adapter(base):
        return _load(base)
    # transformers would itself apply the adapter that lies beside the weights.
    with scratch_folder(out.parent) as plain:
        for file in {*weight_files(base), *base.glob("*.json")} - {base / ADAPTER_CONFIG}:
            link_or_copy(file, plain)
        return _load(plain)


def _load(folder: Path) -> Any:
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    kind: Any = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
    network, report = kind.from_pretrained(
        folder, dtype=torch.float32, output_loading_info=True, trust_remote_code=False
    )
    if missing := sorted(key for key in report["missing_keys"] if "embed_positions" not in key):
        raise ValueError(f"the base lacks weights such as {missing[0]}")
    return network


def _make_room_for_tokens(network: Any, adapter: Path) -> None:
    """An adapter that was trained with more tokens than its base has brings their embeddings."""
    rows, width = network.get_input_embeddings().weight.shape
    tables = ("embed_tokens", "shared", "wte", "lm_head")
    for key, weights in load_peft_weights(str(adapter), device="cpu").items():
        module = key.removesuffix(".weight").removesuffix(".base_layer").rpartition(".")[2]
        if module in tables and weights.shape[1:] == (width,) and len(weights) != rows:
            network.resize_token_embeddings(len(weights), mean_resizing=False)
            return


def _untie_adapted(adapted: Any) -> None:
    """Merging into an lm_head must not change the embeddings that it shares its weights with."""
    uses = Counter(id(weight) for _, weight in adapted.named_parameters(remove_duplicate=False))
    for module in adapted.modules():
        layer: Any = module.get_base_layer() if isinstance(module, BaseTunerLayer) else None
        if uses[id(getattr(layer, "weight", None))] > 1:
            layer.weight = torch.nn.Parameter(layer.weight.clone())


def _is_tied(network: Any) -> bool:
    embeddings = network.get_decoder().get_input_embeddings()
    return network.get_output_embeddings().weight is embeddings.weight


def _declare_untied(network: Any) -> None:
    """An lm_head that the adapter has trained must not be taken for a stale one."""
    network.config.tie_word_embeddings = False
    for module in network.modules():
        if isinstance(module, torch.nn.Embedding):
            module.weight = torch.nn.Parameter(module.weight.clone())


def _log_probabilities(network: Any) -> torch.Tensor:
    ids = torch.arange(4, 20)[None]
    more = {"decoder_input_ids": ids} if network.config.is_encoder_decoder else {}
    return torch.log_softmax(network(input_ids=ids, **more).logits, -1)
