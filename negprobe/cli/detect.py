from dataclasses import asdict
from typing import Annotated

from typer import Option

import negprobe
from negprobe.cli import options
from negprobe.cli.terminal import print_json_lines
from negprobe.languages import Pair, language_code


def detect(
    lang: Annotated[str, Option(help="The language of the input, such as ja.")],
    file: options.Input,
    column: options.Column = None,
    encoding: options.Encoding = None,
    detector: options.Detector = "default",
    pair: options.OptionalPair = None,
    split_sentences: options.SplitSentences = False,
) -> None:
    """Print the polarity and the negation cues of each line as JSON Lines."""
    from negprobe.inputs import read_corpus

    languages = Pair.parse(pair) if pair else None
    sentences = read_corpus(
        file, language_code(lang), column, encoding, pair=languages, split=split_sentences
    ).sentences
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
