"""Challenge sets are made from templates, in a regular order that can look like a shift."""

import itertools

import pytest

from negprobe.reading.alignment import first_misalignment

SLOTS = {
    "subject": {"I": "我", "You": "你", "We": "我们", "They": "他们"},
    "cue": {"do": "", "do not": "不"},
    "verb": {"buy": "买", "sell": "卖", "want": "要", "like": "喜欢", "eat": "吃"},
    "thing": {"rice": "米饭", "fish": "鱼", "bread": "面包", "eggs": "鸡蛋", "meat": "肉"},
}


def corpus(loops):
    sources, translations = [], []
    for words in itertools.product(*(SLOTS[slot] for slot in loops)):
        chosen = dict(zip(loops, words, strict=True))
        sources.append(" ".join(chosen[slot] for slot in SLOTS) + ".")
        translations.append("".join(SLOTS[slot][chosen[slot]] for slot in SLOTS) + "。")
    return sources, translations


@pytest.mark.parametrize("loops", list(itertools.permutations(SLOTS)), ids="-".join)
def test_an_aligned_set_passes_in_whichever_order_it_was_made(loops):
    sources, translations = corpus(loops)
    assert first_misalignment(sources, translations) is None
    assert first_misalignment(translations, sources) is None
