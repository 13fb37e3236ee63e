"""Sentences a second on one core: the first pass over the NTREX news sentences."""

import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.detection.scores import Score
from negprobe.plugins import detectors_by_language, load_detector
from negprobe.reading.text import read_lines

FILES = {
    "en": "src.eng",
    "ja": "ref.jpn",
    "zh": "ref.zho-CN",
    "de": "ref.deu",
    "fr": "ref.fra",
    "ro": "ref.ron",
    "es": "ref.spa",
    "it": "ref.ita",
    "pt": "ref.por",
    "ru": "ref.rus",
}


def measure(data: Path) -> Iterator[Score]:
    for language, part in FILES.items():
        first, *sentences = read_lines(data / "ntrex" / f"newstest2019-{part}.txt", [language])
        for name in detectors_by_language()[language]:
            detector = load_detector(name, language)
            detector.detect(first)  # dictionaries load on first use
            start = time.process_time()
            for sentence in sentences:
                detector.detect(sentence)
            rate = len(sentences) / (time.process_time() - start)
            yield Score(f"{language} {name}", "NTREX", "sentences a second", rate, len(sentences))
