"""The name under which a cue is counted, so that "unsafe" and "unfair" are both un-."""

import re

from negprobe.files import ASSETS
from negprobe.protocols import Cue, Detection
from negprobe.wordlists import WordLists

_NAMES = WordLists(ASSETS / "cue-names.toml")
_UNLISTED = {"affixal": "other affix", "lexical": "negative word"}


def cue_names(detection: Detection, language: str) -> list[str]:
    """Name each cue that the detector counts as a negation."""
    cues = [cue for cue in detection.cues if cue.kind in ("clausal", "affixal")]
    # Some detectors count their lexical cues (無理), and some only list them (refuse).
    if detection.count > len(cues):
        cues += [cue for cue in detection.cues if cue.kind == "lexical"]
    return [_name(cue, language) for cue in cues] if detection.negated else []


def _name(cue: Cue, language: str) -> str:
    text = " ".join(re.sub("[‘’ʼ´`]", "'", cue.text).lower().split())
    patterns = _NAMES.entries.get(language, {}).get(cue.kind, {})
    matching = (name for name, pattern in patterns.items() if re.match(pattern, text))
    return str(next(matching, _UNLISTED.get(cue.kind, text)))
