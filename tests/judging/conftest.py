import pytest

import negprobe
from negprobe.judging import Line


@pytest.fixture
def line():
    """Make a line of a pair. Turkish and Finnish stand for languages with no detector."""

    def make(source, translation, pair="en-de"):
        detections = [
            None if language in {"tr", "fi"} else negprobe.detect([text], lang=language)[0]
            for text, language in zip([source, translation], pair.split("-"), strict=True)
        ]
        return Line(source, translation, *detections)

    return make
