from dataclasses import asdict
from typing import Annotated

from typer import Option

from negprobe.cli import options
from negprobe.cli.terminal import print_json_lines


def detect(
    lang: Annotated[str, Option(help="The language of the input, such as ja.")],
    file: options.Input,
    column: options.Column = None,
    encoding: options.Encoding = None,
    detector: options.Detector = "default",
    pair: options.OptionalPair = None,
    split_sentences: options.SplitSentences = False,
    keep_tokens: Annotated[
        bool, Option("--keep-tokens", help="Read tokenised input as it is.")
    ] = False,
) -> None:
    """Print the polarity and the negation cues of each line as JSON Lines."""
    from negprobe.api.detect import detect_lazily

    detections = detect_lazily(
        file, lang, detector, column, encoding, pair, split_sentences, keep_tokens
    )
    print_json_lines(
        {
            "text": detection.text,
            "negated": detection.negated,
            "count": detection.count,
            "cues": [asdict(cue) for cue in detection.cues],
        }
        for detection in detections
    )
