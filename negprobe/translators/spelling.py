"""The text that a model is given: natural text, unless it takes ready-made tokens."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from negprobe.errors import warn
from negprobe.languages import UNSPACED, Pair
from negprobe.reading.contrastive.sets import ContrastSet
from negprobe.reading.text import normalise
from negprobe.translators.options import ModelOptions

_WIDE = "[\u3000-\u9fff\uff00-\uffef]"
_SPACE_IN_UNSPACED = re.compile(f"(?<={_WIDE}) | (?={_WIDE})")
_BPE_MARK = re.compile("@@( |$)")
# "un@@ likely", "well @-@ known", "don &apos;t", "Yes ." and "我 不 去"; French spaces ? and !.
_TOKENIZED = re.compile(rf"\w@@ |@-@| &apos;|&quot; | \.$|{_WIDE} {_WIDE}+ {_WIDE}")

Spell = Callable[[str], str]


def spelt_for_model(
    sets: Sequence[ContrastSet], pair: Pair, options: ModelOptions
) -> tuple[list[ContrastSet], str | None]:
    """The sets, and the sides that were detokenized."""
    sides = {
        "source": ([one.source for one in sets], options.preprocess),
        "target": (
            [one.targets[0] for one in sets],
            options.target_preprocess or options.preprocess,
        ),
    }
    # Sources are spelt as a run spells them, and translations are left as they are.
    spell: dict[str, Spell] = {"source": normalise, "target": str}
    undone = []
    for (side, (texts, preprocess)), language in zip(
        sides.items(), vars(pair).values(), strict=True
    ):
        if 2 * sum(bool(_TOKENIZED.search(text)) for text in texts) <= len(texts):
            continue
        if preprocess == "words":
            spell[side] = str
        else:
            spell[side] = _detokenizer(language, spell[side])
            undone.append(side)
    if undone:
        warn(
            f"the {' and '.join(undone)} text is tokenized and was joined up again, which may not "
            "restore it exactly; give natural text, or --preprocess words for a Sockeye model"
        )
    spelt = [
        replace(
            one,
            source=spell["source"](one.source),
            targets=tuple(map(spell["target"], one.targets)),
        )
        for one in sets
    ]
    return spelt, ",".join(undone) or None


def _detokenizer(language: str, then: Spell) -> Spell:
    from sacremoses import MosesDetokenizer

    moses = MosesDetokenizer(language)

    def detokenize(text: str) -> str:
        joined = moses.detokenize(_BPE_MARK.sub("", text).split())
        return then(_SPACE_IN_UNSPACED.sub("", joined) if language in UNSPACED else joined)

    return detokenize
