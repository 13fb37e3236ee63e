"""Mending a Marian checkpoint whose lm_head was left behind when the model was converted.

Its configuration ties the output layer to the embeddings, but its file also holds another one.
transformers then keeps the file's, and the model gives gibberish (huggingface/transformers#26271).
"""

from typing import Any

import torch

_MOST_TOKENS = 32


def tie_stale_head(network: Any, sources: list[list[int]]) -> bool:
    """Tie the output layer unless the file's own one works, and say whether it was tied.

    A model that was trained with a separate layer may have the same configuration, so both layers
    translate `sources`, which are short. Gibberish runs on, and doesn't come to an end.
    """
    head, embeddings = network.lm_head, network.get_decoder().embed_tokens.weight
    own = head.weight
    if not network.config.tie_word_embeddings or torch.equal(own, embeddings):
        return False
    finished_by_own = _finished(network, sources)
    head.weight = embeddings
    if 2 * finished_by_own > len(sources) and finished_by_own >= _finished(network, sources):
        head.weight = own
    return head.weight is embeddings


def _finished(network: Any, sources: list[list[int]]) -> int:
    """Count the distinct translations that have some text and an end."""
    outputs = set()
    for source in sources:
        ids = torch.tensor([source], device=network.device)
        search = {"num_beams": 1, "early_stopping": False, "max_new_tokens": _MOST_TOKENS}
        _start, *text, last = network.generate(input_ids=ids, **search)[0].tolist()
        if text and last == network.config.eos_token_id:
            outputs.add(tuple(text))
    return len(outputs)
