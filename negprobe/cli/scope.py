"""`negprobe scope` and its five commands."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from negprobe import scope
from negprobe.cli import options
from negprobe.cli.terminal import print_data, print_json_lines, printable, progress_bar
from negprobe.errors import NegprobeError
from negprobe.files import user_path
from negprobe.reading.text import describe
from negprobe.scope.columns import format_annotations
from negprobe.scope.folds import FOLDS, PARTS, POOLED, TRAINING_SETS
from negprobe.scope.resolver import RULE

app = typer.Typer(rich_markup_mode=None)

Json = Annotated[bool, Option("--json", help="Print JSON.")]

# Each is a field of ModelSettings, which has its default.
_MODEL_FLAGS = {
    "encoder": Annotated[
        str | None,
        Option(
            metavar="NAME", help="A Hugging Face encoder or its folder. Default: random embeddings."
        ),
    ],
    "frozen": Annotated[bool, Option("--frozen", help="Don't fine-tune the encoder.")],
    "pos": Annotated[
        bool, Option("--pos", help="Read parts of speech, as the paper does. Rules out raw text.")
    ],
    "crf": Annotated[bool, Option("--crf", help="Label a sentence's words together, by a CRF.")],
    "mark_cues": Annotated[
        bool, Option("--mark-cues", help="Show the encoder which cue is meant.")
    ],
    "epochs": Annotated[int, Option(help="Passes over the training set.")],
    "frozen_epochs": Annotated[
        int, Option(help="How many of those passes come before the encoder is fine-tuned.")
    ],
    "batch_size": Annotated[int, Option(help="Negations in each update.")],
    "encoder_rate": Annotated[float, Option(help="The encoder's learning rate.")],
    "window": Annotated[int, Option(help="The most subwords that the encoder reads at once.")],
    "seed": Annotated[int, Option(help="The seed of training, and of the folds.")],
}
_with_model_flags = options.with_flags(_MODEL_FLAGS, vars(scope.ModelSettings()))


@app.callback(invoke_without_command=True)
def _overview(context: typer.Context) -> None:
    """Find which words a negation negates; train and score models that do."""
    if context.invoked_subcommand is None:
        print(context.get_help())


_INPUT = "Raw text with one sentence a line, TSV, CSV or JSON Lines; - for standard input."
_CORPUS = "In place of --input: *SEM 2012 columns. They are printed with new scopes for their cues."


@app.command()
def predict(
    lang: Annotated[str, Option(help="en or zh.")],
    file: Annotated[Path | None, Option("--input", metavar="FILE", help=_INPUT)] = None,
    corpus: Annotated[Path | None, Option(metavar="FILE", help=_CORPUS)] = None,
    model: Annotated[str, Option(help="rule, or a trained model's folder.")] = RULE,
    as_json: Json = False,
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

    found = [{"cue": spans(negation.cue), "scope": spans(negation.scope)} for negation in negations]
    return {"text": text, "negations": found}


_ANNOTATED = "Annotated sentences in *SEM 2012 columns. Repeat it for several files."
_DEV = "Sentences to choose the best epoch by. Default: keep the last."


@app.command()
@_with_model_flags
def train(
    files: Annotated[list[Path], Option("--input", metavar="FILE", help=_ANNOTATED)],
    out: Annotated[
        Path, Option(metavar="DIR", help="The model's folder. A training in it is resumed.")
    ],
    dev: Annotated[list[Path] | None, Option(metavar="FILE", help=_DEV)] = None,
    lang: Annotated[
        str | None, Option(help="The corpus's language. Default: zh or en, by its script.")
    ] = None,
    device: options.Device = "auto",
    encoding: options.Encoding = None,
    **model: Any,
) -> None:
    """Train a scope model on an annotated corpus."""
    settings = scope.ModelSettings(**model)
    with progress_bar() as progress:
        trained = scope.train(
            files,
            out,
            settings,
            dev=dev or (),
            lang=lang,
            device=device,
            encoding=encoding,
            progress=progress,
        )
    print(
        f"{printable(settings.label)}: {trained.instances:,} negations, on {trained.device}, "
        f"{trained.cpu_seconds / 60:.1f} minutes of CPU time"
    )
    if kept := trained.kept:
        print(
            f"Kept epoch {kept['epoch']} of {settings.epochs}: "
            f"dev scope F1 {kept['scope_f1']:.2f}, token F1 {kept['token_f1']:.2f}"
        )
    print(printable(f"Model: {out}"))


_COUNTS = ["gold", "system", "right", "false", "missed"]
_RATES = {
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "precision_b": "B precision",
    "f1_b": "B F1",
}


@app.command()
def evaluate(
    gold: Annotated[Path, Option(metavar="FILE", help="The right cues and scopes.")],
    system: Annotated[Path, Option(metavar="FILE", help="A system's, for the same words.")],
    as_json: Json = False,
    encoding: options.Encoding = None,
) -> None:
    """Score cues and scopes as the *SEM 2012 shared task does."""
    scores = scope.evaluate(gold, system, encoding=encoding)
    if as_json:
        print_json_lines([{**scores.to_dict(), "scope_recall": scores.scopes.recall}])
        return
    rows = [["", *_COUNTS, *_RATES.values()]]
    for name, values in scores.to_dict().items():
        counts, rates = (f"{values[k]:,}" for k in _COUNTS), (f"{values[k]:.2f}" for k in _RATES)
        rows.append([name.replace("_", " "), *counts, *rates])
    _print_table(rows)
    print(f"\nScope recall, as Zhang et al. (2021) report for Chinese: {scores.scopes.recall:.2f}")


_TRAIN_ON = f"Only this training set: {', '.join(TRAINING_SETS)}. Repeat it for several."


@app.command()
@_with_model_flags
def crossval(
    data: Annotated[Path, Option(metavar="DIR", help="The folder of the learner corpus.")],
    out: Annotated[Path, Option(metavar="DIR", help="The results' folder. Work in it is resumed.")],
    fold: Annotated[
        list[int] | None, Option(help=f"Only this fold, 1 to {FOLDS}. Repeat it for several.")
    ] = None,
    train_on: Annotated[list[str] | None, Option(metavar="SET", help=_TRAIN_ON)] = None,
    keep_models: Annotated[bool, Option("--keep-models", help="Keep each fold's model.")] = False,
    device: options.Device = "auto",
    encoding: options.Encoding = None,
    **model: Any,
) -> None:
    """Cross-validate on learner Chinese: Tables 4 and 5 of Zhang et al. (2021)."""
    settings = scope.CrossvalSettings(
        user_path(data),
        user_path(out),
        scope.ModelSettings(**model),
        folds=fold or range(1, FOLDS + 1),
        training_sets=train_on or list(TRAINING_SETS),
        keep_models=keep_models,
        device=device,
        encoding=encoding,
    )
    with progress_bar() as progress:
        transfer = scope.crossval(settings, progress)
    transfer.save(settings.out)
    print(printable(transfer.model))
    print("\nTable 4: scope recall / token F1")
    _print_transfer(transfer, POOLED, "{0.scopes.recall:.1f} / {0.scope_tokens.f1:.1f}".format)
    print("\nTable 5: scope recall")
    _print_transfer(transfer, PARTS, "{0.scopes.recall:.1f}".format)
    print(printable(f"\nScores and heat map: {settings.out}"))


def _print_transfer(
    transfer: scope.Transfer, names: Iterable[str], cell: Callable[[scope.Scores], str]
) -> None:
    upper, lower = zip(*(label.split(", ") for label in PARTS.values()), strict=True)
    rows = [["", *upper, ""], ["trained on", *lower, "folds"]]
    for name in names:
        folds = len(transfer.folds(name))
        cells = [cell(transfer.scores(name, part)) if folds else "-" for part in PARTS]
        rows.append([TRAINING_SETS[name], *cells, f"{folds} of {FOLDS}"])
    _print_table(rows)


_MEASURES = {
    "cue_f1": "cue F1",
    "scope_f1": "scope F1",
    "scope_f1_b": "scope B F1",
    "token_f1": "token F1",
    "cue_kappa": "cue kappa",
    "scope_kappa": "scope kappa",
}


@app.command()
def agreement(
    first: Annotated[Path, Argument(help="One annotator's file. Alone, it is only counted.")],
    second: Annotated[Path | None, Argument(help="Another's, for the same words.")] = None,
    as_json: Json = False,
    encoding: options.Encoding = None,
) -> None:
    """Count a corpus, and give the kappa and F1 between two annotations of it."""
    if second is None:
        record = {"counts": [asdict(scope.corpus_counts(first, encoding=encoding))]}
    else:
        record = asdict(scope.agreement(first, second, encoding=encoding))
    if as_json:
        print_json_lines([record])
        return
    rows = [["", *(name.replace("_", " ") for name in record["counts"][0])]]
    for file, counts in zip([first, second], record["counts"], strict=False):
        rows.append([str(file), *(f"{count:,}" for count in counts.values())])
    _print_table(rows)
    if second is not None:
        print()
        figures = ["undefined" if record[k] is None else f"{record[k]:.2f}" for k in _MEASURES]
        _print_table(list(zip(_MEASURES.values(), figures, strict=True)))


def _print_table(rows: Sequence[Sequence[str]]) -> None:
    """Print names in the first column, and figures aligned to the right in the others."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *figures in rows:
        cells = (cell.rjust(width) for cell, width in zip(figures, widths[1:], strict=True))
        print("  ".join([printable(name).ljust(widths[0]), *cells]).rstrip())
