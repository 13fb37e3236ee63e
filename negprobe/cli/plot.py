import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from negprobe.cli.terminal import printable
from negprobe.errors import NegprobeError

_OUT = (
    "A .png, .pdf or .svg file for one metric, or a folder. "
    "Default: the run's own folder, or figures/ for several runs or a part of one."
)
_METRIC = (
    "The metric to draw; repeat it for several. Default: affected and polarity_changed. "
    "Of checks: phenomena (the default), score, errors or weakest."
)
LABELS = "A name in place of the saved one. Give it once for each run or check, in their order."


def plot(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Saved runs, or saved checks.")],
    metric: Annotated[list[str] | None, Option(help=_METRIC)] = None,
    labels: Annotated[list[str] | None, Option("--label", help=LABELS)] = None,
    perturbation: Annotated[str | None, Option(help="Draw only this and its control.")] = None,
    max_distance: Annotated[int | None, Option(help="End the curves at this distance.")] = None,
    by: Annotated[
        str | None, Option(help="Split the rows by direction, length, npi, other_cues or scope.")
    ] = None,
    signed: Annotated[
        bool, Option("--signed", help="Draw left against right, as --by direction does.")
    ] = False,
    out: Annotated[Path | None, Option(help=_OUT)] = None,
) -> None:
    """Redraw the figures of a saved run or check, or draw several on one plot."""
    from negprobe.api.results import open_results
    from negprobe.drawing import save_figure
    from negprobe.reporting.figures import make_checks_figure, make_figure
    from negprobe.reporting.series import View
    from negprobe.runs.storage import FIGURE_FORMATS, figure_metrics

    if signed and by not in (None, "direction"):
        raise NegprobeError("--signed is --by direction; give only one of them")
    by = "direction" if signed else by
    loaded, checks = open_results(runs, labels)
    metrics = metric or (["phenomena"] if checks else figure_metrics(loaded))
    if out and out.suffix.lower() in {".png", ".pdf", ".svg", ".jpg", ".jpeg"}:
        if metric and len(metric) > 1:
            raise NegprobeError(f"{out} can hold one metric; give --out a folder")
        targets = {metrics[0]: [out]}
    else:
        # A part of a run must not take the place of the run's own figures.
        is_redraw = len(runs) == 1 and not (perturbation or max_distance or by)
        folder = out or (runs[0] if is_redraw else Path("figures"))
        # A team's own phenomenon may have any name.
        stems = {name: re.sub(r"[^\w-]", "-", name) for name in metrics}
        targets = {
            name: [folder / f"{stem}.{suffix}" for suffix in FIGURE_FORMATS]
            for name, stem in stems.items()
        }
    views = [View(name, perturbation, max_distance, by) for name in targets]
    figures = {
        view.metric: make_checks_figure(checks, view) if checks else make_figure(loaded, view)
        for view in views
    }
    for name, paths in targets.items():
        try:
            paths[0].parent.mkdir(parents=True, exist_ok=True)
            save_figure(figures[name], *paths)
        except OSError as error:
            raise NegprobeError(
                f"can't write {paths[0]}: {error.strerror}; give another --out"
            ) from error
        print(*(printable(str(path)) for path in paths), sep="\n")
