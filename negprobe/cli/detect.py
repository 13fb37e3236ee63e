from dataclasses import asdict
from typing import Annotated

from typer import Option

import negprobe
from negprobe.cli import options
from negprobe.cli.terminal import print_json_lines
from negprobe.languages import language_code
from negprobe.tables import read_sentences


def detect(
    lang: Annotated[str, Option(help="The language of the input, such as ja.")],
    file: options.Input,
    column: options.Column = None,
    encoding: options.Encoding = None,
    detector: options.Detector = "default",
) -> None:
    """Print the polarity and the negation cues of each line as JSON Lines."""
    sentences = read_sentences(file, language_code(lang), column, encoding)
    detections = negprobe.detect(sentences, lang=lang, detector=detector)
    print_json_lines(
        {
            "text": text,
            "negated": detection.negated,
            "count": detection.count,
            "cues": [asdict(cue) for cue in detection.cues],
        }
        for text, detection in zip(sentences, detections, strict=True)
    )
