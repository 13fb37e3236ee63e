from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Option

from negprobe import scope
from negprobe.cli import options
from negprobe.cli.scope import flags
from negprobe.cli.terminal import print_data, print_json_lines, printable, progress_bar
from negprobe.errors import NegprobeError
from negprobe.reading.text import describe
from negprobe.scope.columns import format_annotations
from negprobe.scope.resolver import RULE

_INPUT = "Raw text with one sentence a line, TSV, CSV or JSON Lines; - for standard input."
_CORPUS = "In place of --input: *SEM 2012 columns. They are printed with new scopes for their cues."


def predict(
    lang: Annotated[str, Option(help="en or zh.")],
    file: Annotated[Path | None, Option("--input", metavar="FILE", help=_INPUT)] = None,
    corpus: Annotated[Path | None, Option(metavar="FILE", help=_CORPUS)] = None,
    model: Annotated[str, Option(help="rule, or a trained model's folder.")] = RULE,
    as_json: flags.Json = False,
    column: options.Column = None,
    encoding: options.Encoding = None,
    split_sentences: options.SplitSentences = False,
    detector: options.Detector = "default",
    device: options.Device = "auto",
) -> None:
    """Print each negation with its {cue} and its [scope]."""
    from negprobe.reading.inputs import Corpus, read_corpus, warn_if_other_script

    if (file is None) == (corpus is None):
        raise NegprobeError("give either --input with raw text or --corpus with annotated cues")
    if corpus and (as_json or column or split_sentences or detector != "default"):
        raise NegprobeError(
            "--json, --column, --split-sentences and --detector are for --input; drop them"
        )
    resolver = scope.load_resolver(model, lang, detector=detector, device=device)
    if corpus:
        sentences = scope.read_annotations(corpus, encoding)
        texts = [" ".join(sentence.words) for sentence in sentences]
        warn_if_other_script(Corpus(describe(corpus), texts), resolver.language)
        with progress_bar() as progress:
            sentences = resolver.annotate(sentences, progress)
        print_data(format_annotations(sentences), end="")
        return
    text = read_corpus(file, resolver.language, column, encoding, split=split_sentences)
    warn_if_other_script(text, resolver.language)
    with progress_bar() as progress:
        results = resolver.resolve(text.sentences, progress=progress)
    lines = zip(text.sentences, results, strict=True)
    if as_json:
        print_json_lines(_record(sentence, negations) for sentence, negations in lines)
        return
    for number, (sentence, negations) in enumerate(lines, 1):
        for shown in [negation.bracketed(sentence) for negation in negations] or [sentence]:
            print(number, printable(shown.replace("\n", " ")), sep="\t")


def _record(text: str, negations: Iterable[scope.ScopedNegation]) -> dict[str, object]:
    def spans(places: Iterable[tuple[int, int]]) -> list[dict[str, object]]:
        return [{"text": text[start:end], "start": start, "end": end} for start, end in places]

    found = [{"cue": spans(one.cue), "scope": spans(one.scope)} for one in negations]
    return {"text": text, "negations": found}
