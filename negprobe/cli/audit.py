from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import negprobe
from negprobe.cli import options
from negprobe.cli.terminal import console, print_json_lines, printable

if TYPE_CHECKING:
    from negprobe.api.audit import Audit

_INPUT = "Sources with their translations: a table, TMX, XLIFF, PO or WMT XML."


def audit(
    pair: options.Pair,
    file: Annotated[Path | None, Option("--input", metavar="FILE", help=_INPUT)] = None,
    source: options.Source = None,
    translation: Annotated[
        Path | None, Option(metavar="FILE", help="The translation of --source, line for line.")
    ] = None,
    columns: options.Columns = None,
    reference: Annotated[
        Path | None, Option(metavar="FILE", help="Also score negated against other sentences.")
    ] = None,
    detector: options.Detector = "default",
    encoding: options.Encoding = None,
    worst: Annotated[int, Option(min=0, help="How many lines the summary shows.")] = 10,
) -> None:
    """Say for each line of any system's output whether negation was kept, dropped or added."""
    result = negprobe.audit(
        source,
        translation,
        pair=pair,
        table=file,
        columns=columns,
        reference=reference,
        detector=detector,
        encoding=encoding,
    )
    print_json_lines(result.lines.to_dict("records"))
    console(stderr=True).print("\n".join(_summary(result, worst)))


def _summary(result: "Audit", worst: int) -> list[str]:
    verdicts = list(result.lines.verdict)
    names = ["kept", "dropped", "added", "none", *(["unusable"] if "unusable" in verdicts else [])]
    counts = (f"{verdicts.count(name):,} {name}" for name in names)
    lines = [f"{len(verdicts):,} lines: {', '.join(counts)}"]
    for row in result.suspects.head(worst).to_dict("records"):
        change = f"{row['source_count']} to {row['translation_count']} negations"
        lines += ["", f"line {row['line']}: {row['verdict']}, {change}"]
        for side in ["source", "translation"]:
            text = printable(row[side])
            lines.append(f"  {text}  [{', '.join(row[f'{side}_cues'])}]")
    if result.quality is not None:
        lines += ["", f"{'source':8}{'lines':>9}{'chrF':>7}{'BLEU':>7}"]
        for row in result.quality.to_dict("records"):
            lines.append(
                f"{row['sentences']:8}{row['lines']:9,}{row['chrf']:7.1f}{row['bleu']:7.1f}"
            )
        lines += [f"chrF: {row['chrf_signature']}", f"BLEU: {row['bleu_signature']}"]
    return lines
