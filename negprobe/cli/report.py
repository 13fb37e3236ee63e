from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import negprobe
from negprobe.cli.terminal import printable
from negprobe.errors import NegprobeError
from negprobe.files import user_path, write_text

_TABLE = (
    "Export a table in place of the report: rates, distances, differences, direction, length, "
    "npi, other_cues, scope, skipped or rows."
)
_SUFFIXES = {".tex": "latex", ".md": "markdown", ".csv": "csv"}


def report(
    run: Annotated[Path, Argument(metavar="RUN", help="The folder of a saved run.")],
    table: Annotated[str | None, Option(help=_TABLE)] = None,
    kind: Annotated[
        str | None,
        Option("--format", help="Of a table: markdown, latex or csv. Default: by --out's ending."),
    ] = None,
    rows: Annotated[
        int | None, Option(min=1, help="The most examples in the report. Default: 1,000.")
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Default: the run's report.html, or for a table the terminal."),
    ] = None,
) -> None:
    """Write a saved run's report again, or export one of its tables."""
    from negprobe.reporting.files import make_report
    from negprobe.runs.storage import RUN_FILES

    result = negprobe.load(run)
    kind = kind or _SUFFIXES.get(out.suffix.lower() if out else "")
    if table or kind not in (None, "html"):
        if rows is not None:
            raise NegprobeError("--rows limits the report's examples, not a table; drop it")
        text = result.export(table or "rates", kind or "markdown")
    else:
        text, out = make_report(result, rows), out or run / "report.html"
    if out is None:
        print(text, end="")
        return
    path = user_path(out)
    if path.name in set(RUN_FILES) - {"report.html"} and (path.parent / "run.json").exists():
        raise NegprobeError(f"{path} is one of a run's own files; give another --out")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path, text)
    except OSError as error:
        raise NegprobeError(f"can't write {path}: {error.strerror}; give another --out") from error
    print(printable(str(path)))
