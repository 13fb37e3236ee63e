from typing import Annotated, Unpack

from typer import Option

import negprobe
from negprobe.cli import options
from negprobe.cli.terminal import print_data, progress_bar
from negprobe.errors import warn
from negprobe.translators.options import ModelKeywords

_FAULTS = {
    "too_long": "too long for the model and left blank",
    "truncated": "cut off at the length limit",
    "wrong_language": "not a translation into the target language",
    "degenerate": "a loop, or one answer to many unrelated sentences",
}


@options.with_model_flags
def translate(
    pair: options.Pair,
    file: options.Input,
    column: options.Column = None,
    encoding: options.Encoding = None,
    split_sentences: options.SplitSentences = False,
    scores: Annotated[
        bool, Option("--scores", help="Print Sockeye's score and a tab before each translation.")
    ] = False,
    **model: Unpack[ModelKeywords],
) -> None:
    """Print one translation for each input line."""
    with progress_bar() as progress:
        translations = negprobe.translate(
            file,
            pair=pair,
            column=column,
            encoding=encoding,
            split_sentences=split_sentences,
            progress=progress,
            **model,
        )
    for translation in translations:
        score = "" if translation.score is None else f"{translation.score:.6f}"
        print_data(f"{score}\t{translation.text}" if scores else translation.text)
    if scores and all(translation.score is None for translation in translations):
        warn("only Sockeye models give --scores, so the first column is blank")
    for status, fault in _FAULTS.items():
        lines = [str(i) for i, result in enumerate(translations, 1) if result.status == status]
        if lines:
            more = f" and {len(lines) - 10} more" if len(lines) > 10 else ""
            warn(f"{fault}: line {', '.join(lines[:10])}{more}")
