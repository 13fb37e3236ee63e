from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import negprobe
from negprobe.cli.plot import LABELS
from negprobe.cli.terminal import printable
from negprobe.errors import NegprobeError
from negprobe.files import user_path, write_text

_TABLE = (
    "Export a table in place of the report: rates, distances, differences, direction, length, "
    "npi, npi-effects, other_cues, scope, skipped or rows. Of a check: rates, failures, cues or "
    "rows."
)
_METRIC = (
    "Export one table of this metric over all the runs, as in shuffle:polarity_changed. "
    "Of checks: score, errors, phenomena or weakest. Repeat it for several."
)
_SUFFIXES = {".tex": "latex", ".md": "markdown", ".csv": "csv", ".html": "html"}


def report(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Saved runs, or saved checks.")],
    table: Annotated[str | None, Option(help=_TABLE)] = None,
    metrics: Annotated[
        list[str] | None, Option("--metric", metavar="[PERTURBATION:]METRIC", help=_METRIC)
    ] = None,
    labels: Annotated[list[str] | None, Option("--label", help=LABELS)] = None,
    kind: Annotated[
        str | None,
        Option("--format", help="Of a table: markdown, latex or csv. Default: by --out's ending."),
    ] = None,
    rows: Annotated[
        int | None,
        Option(min=1, help="The most examples in the report. Default: 1,000, or 5,000 items."),
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Default: the run's report.html, or for a table the terminal."),
    ] = None,
) -> None:
    """Write the report of a run or check again, export its tables, or make one table of several."""
    kind = kind or _SUFFIXES.get(out.suffix.lower() if out else "")
    is_overview = bool(metrics) or len(runs) > 1
    is_export = bool(table) or kind not in (None, "html")
    if rows is not None and (is_overview or is_export):
        raise NegprobeError("--rows limits the report's examples, not a table; drop it")
    if is_overview:
        if table:
            raise NegprobeError("--table exports a table of one run; drop it, and give --metric")
        text = negprobe.table(runs, metrics, labels=labels, format=kind or "markdown")
    elif is_export:
        if labels:
            raise NegprobeError("this table doesn't name its run; drop --label, or give --metric")
        text = negprobe.load(runs[0]).export(table or "rates", kind or "markdown")
    else:
        text, out = _page(runs[0], labels, rows), out or runs[0] / "report.html"
    if out is None:
        print(text, end="")
    else:
        _write(user_path(out), text)


def _page(folder: Path, labels: list[str] | None, rows: int | None) -> str:
    from negprobe.api.results import open_results
    from negprobe.reporting.check_files import make_check_report
    from negprobe.reporting.files import make_report

    runs, checks = open_results(folder, labels)
    return make_check_report(checks[0], rows) if checks else make_report(runs[0], rows)


def _write(path: Path, text: str) -> None:
    from negprobe.checks import storage as check_storage
    from negprobe.runs import storage
    from negprobe.runs.folders import kind_in

    for layout in (storage.LAYOUT, check_storage.LAYOUT):
        if path.name in set(layout.files) - {"report.html"} and kind_in(path.parent) == layout.kind:
            raise NegprobeError(f"{path} is one of a {layout.kind}'s own files; give another --out")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path, text)
    except OSError as error:
        raise NegprobeError(f"can't write {path}: {error.strerror}; give another --out") from error
    print(printable(str(path)))
