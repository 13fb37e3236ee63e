"""Which sentences a faithful translation has no cause to negate."""

from negprobe.protocols import Skip
from negprobe_perturbations.english.probes import DETECTOR


def skip_unless_affirmative(sentence: str) -> Skip | None:
    """Lexical cues and idioms count as no negation, but "refuse" or "not only" may become one."""
    kinds = {cue.kind for cue in DETECTOR.detect(sentence).cues}
    if not kinds:
        return None
    return Skip("idiom" if kinds == {"idiom"} else "has_cue")
