"""`remove` for Japanese."""

from collections.abc import Iterator

from negprobe.defaults import MAX_WORDS
from negprobe.languages import has_words
from negprobe.protocols import Cue, Skip, Variant
from negprobe_detectors.japanese import JapaneseDetector
from negprobe_detectors.japanese.mecab import tokenize
from negprobe_detectors.japanese.spelling import respell
from negprobe_perturbations.japanese import table
from negprobe_perturbations.japanese.obstacles import find_obstacle
from negprobe_perturbations.japanese.predicates import affirm
from negprobe_perturbations.japanese.site import locate

_DETECTOR = JapaneseDetector()
# Clausal to the detector, but words of their own rather than endings: なし, なくなる, 仕方ない.
_NOT_ENDINGS = ("なし", "無し", "ナシ", "なくな", "無くな", "仕方", "しかた")


def removals(sentence: str, cue_set: str) -> Iterator[Variant | Skip]:
    detection = _DETECTOR.detect(sentence)
    cues = [cue for cue in detection.cues if cue.kind != "idiom"]
    chosen = [cue for cue in cues if cue_set == "all" or _is_ending(cue)]
    if not chosen:
        yield Skip("other_cue" if cues else "idiom" if detection.cues else "no_cue")
    elif sum(has_words(word.surface) for word, *_ in tokenize(sentence)) > MAX_WORDS:
        # The core's own limit counts spaces, and so never applies.
        yield Skip("too_long")
        return
    others = detection.count - 1
    for index, cue in enumerate(chosen):
        source = _without(sentence, cue)
        if isinstance(source, Skip):
            yield source
        elif _DETECTOR.detect(source).count != others:
            yield Skip("no_safe_removal")
        else:
            yield Variant(sentence, source, index, other_cues=others)


def _is_ending(cue: Cue) -> bool:
    return cue.kind == "clausal" and not any(word in cue.text for word in _NOT_ENDINGS)


def _is_spelled_plainly(sentence: str, cue: Cue) -> bool:
    plain, offsets = respell(sentence)
    return cue.text == "".join(
        character
        for character, offset in zip(plain, offsets, strict=False)
        if cue.start <= offset < cue.end
    )


def _without(sentence: str, cue: Cue) -> str | Skip:
    # In tokenized text (行か ない) MeCab's words are not the ones that the detector saw.
    if " " in sentence[max(0, cue.start - 1) : cue.end]:
        return Skip("spaced_text")
    # Nor are they in ワカリマセン or 知らな〜い, which the detector respelled.
    if not _is_spelled_plainly(sentence, cue):
        return Skip("no_safe_removal")
    if not _is_ending(cue):
        word = table("prefixed").get(cue.text)
        return (
            sentence[: cue.start] + word + sentence[cue.end :] if word else Skip("no_safe_removal")
        )
    site = locate(sentence, cue)
    if not site.inside:
        return Skip("no_safe_removal")
    if reason := find_obstacle(site):
        return Skip(reason)
    return affirm(site) or Skip("no_safe_removal")
