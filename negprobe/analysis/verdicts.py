"""Whether a translation kept its source's negations, judged by counting cues."""

from negprobe.protocols import Detection, Verdict


def verdict_by_counting(source: Detection, translation: Detection) -> Verdict:
    source_fewest, source_most = _bounds(source)
    translation_fewest, translation_most = _bounds(translation)
    if source_fewest > translation_most:
        return "dropped"
    if translation_fewest > source_most:
        return "added"
    negated = source.negated or translation.negated
    return "kept" if negated and source_most and translation_most else "none"


def _bounds(detection: Detection) -> tuple[int, int]:
    """The count without and with the lexical cues.

    They may stand in for a negation ("failed to come" for "kam nicht"), but demand none in
    return (安然无恙 is "safe").
    """
    kinds = [cue.kind for cue in detection.cues if cue.kind != "idiom"]
    lexical = kinds.count("lexical")
    # Some detectors count their lexical cues and some only list them.
    uncounted = max(0, min(lexical, len(kinds) - detection.count))
    most = detection.count + uncounted
    return most - lexical, most
