from pathlib import Path
from typing import Annotated

from typer import Option

import negprobe
from negprobe.cli import options
from negprobe.cli.terminal import console, fail_on, print_json_lines, printable, progress_bar
from negprobe.errors import NegprobeError
from negprobe.files import user_path

_INPUT = "Sources with their translations: a table, TMX, XLIFF, PO or WMT XML."
_TRANSLATION = "The translation of --source, line for line. Repeat it to compare systems."
_COLUMNS = "The source's column of --input, and then each system's."
_LABEL = "What the system is called; one for each, in their order. Default: its file's name."
_JUDGE = (
    "auto (an inference model, or counting where that can't be had), rules (counting cues), "
    "or an inference model's name or folder."
)
_ALL_LINES = "Let the model read lines with no cue too, which finds antonyms and is slower."
_FAIL_OVER = "Exit 1 if a system's error rate is higher, as in 0.02 or 2%."
_TRAINING = "The input is a training corpus, so a few stretches may be out of step, as in train."
_FILTERED = "Write the corpus without its doubtful pairs, for train. It implies --training."
_OVERWRITE = "Replace an audit in --out, or the file of --filtered."
_OUT = "Also write the lines, a summary and report.html in this folder."


def audit(
    pair: options.Pair,
    file: Annotated[Path | None, Option("--input", metavar="FILE", help=_INPUT)] = None,
    source: options.Source = None,
    translation: Annotated[list[Path] | None, Option(metavar="FILE", help=_TRANSLATION)] = None,
    columns: Annotated[str | None, Option(metavar="SOURCE,TARGET...", help=_COLUMNS)] = None,
    reference: Annotated[
        Path | None, Option(metavar="FILE", help="Also score negated against other sentences.")
    ] = None,
    label: Annotated[list[str] | None, Option(help=_LABEL)] = None,
    judge: Annotated[str, Option(metavar="auto|rules|MODEL", help=_JUDGE)] = "auto",
    all_lines: Annotated[bool, Option("--all-lines", help=_ALL_LINES)] = False,
    detector: options.Detector = "default",
    fail_over: Annotated[str | None, Option(metavar="RATE", help=_FAIL_OVER)] = None,
    training: Annotated[bool, Option("--training", help=_TRAINING)] = False,
    filtered: Annotated[Path | None, Option(metavar="FILE", help=_FILTERED)] = None,
    device: options.Device = "auto",
    no_cache: Annotated[
        bool, Option("--no-cache", help="Neither read nor keep the judge's answers.")
    ] = False,
    encoding: options.Encoding = None,
    worst: Annotated[int, Option(min=0, help="How many lines the summary shows.")] = 10,
    out: Annotated[Path | None, Option(metavar="DIR", help=_OUT)] = None,
    overwrite: Annotated[bool, Option("--overwrite", help=_OVERWRITE)] = False,
) -> None:
    """Find the lines of any system's output that drop, add or reverse a negation."""
    from negprobe.audits.texts import Translations, named_files
    from negprobe.reporting import audit_files
    from negprobe.reporting.audit_summary import plain_summary
    from negprobe.runs.folders import prepare

    if overwrite and not (out or filtered):
        raise NegprobeError("--overwrite replaces the audit in --out; give one, or drop it")
    destination = prepare(audit_files.LAYOUT, out, overwrite) if out else None
    if out and filtered and user_path(filtered).resolve() in audit_files.paths_in(out):
        raise NegprobeError(f"{filtered} is needed for the audit itself; give another --filtered")
    systems: Translations | None = None
    if translation:
        systems = named_files(translation) if len(translation) > 1 else translation[0]
    with progress_bar() as progress:
        result = negprobe.audit(
            source,
            systems,
            pair=pair,
            table=file,
            columns=columns,
            reference=reference,
            label=label,
            judge=judge,
            all_lines=all_lines,
            detector=detector,
            fail_over=fail_over,
            training=training,
            filtered=filtered,
            overwrite=overwrite,
            device=device,
            no_cache=no_cache,
            encoding=encoding,
            progress=progress,
        )
    summary = plain_summary(result, worst)
    # The files come first, since a reader such as `head` may end the command while it prints.
    if destination:
        summary += f"\nFiles: {audit_files.save(result, destination)} (start with report.html)"
    print_json_lines(result.records())
    console(stderr=True).print(printable(summary))
    fail_on([gate.message for gate in result.gates if not gate.passed])
