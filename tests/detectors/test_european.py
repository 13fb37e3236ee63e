from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from negprobe_detectors.french import FrenchDetector
from negprobe_detectors.german import GermanDetector
from negprobe_detectors.romanian import RomanianDetector

DETECTORS = [GermanDetector(), FrenchDetector(), RomanianDetector()]
# Random Unicode alone would almost never reach a rule.
PIECES = """nicht nur allein sondern weder noch ohne unmöglich ne n' n- pas plus que qu' jamais ni
non sans nulle part doute seulement nu nici nimic doar decât fără stop , . - ' İ ß \u0301"""
piece = st.sampled_from(PIECES.split()) | st.text(max_size=3)
texts = st.lists(st.tuples(piece, st.sampled_from([" ", " ", "-", ""])).map("".join)).map("".join)


@pytest.mark.parametrize("detector", DETECTORS, ids=["de", "fr", "ro"])
@given(text=texts)
def test_cues_are_ordered_slices_of_any_text(detector, text):
    found = detector.detect(text)
    assert all(cue.text and text[cue.start : cue.end] == cue.text for cue in found.cues)
    assert all(first.end <= second.start for first, second in pairwise(found.cues))
    negating = sum(cue.kind in ("clausal", "affixal") for cue in found.cues)
    assert min(negating, 1) <= found.count <= negating
