from pathlib import Path
from typing import Annotated, Any, Unpack

from typer import Option

import negprobe
from negprobe.cli import options
from negprobe.cli.terminal import fail_on, printable, progress_bar
from negprobe.errors import NegprobeError
from negprobe.translators.options import ModelKeywords

_JUDGE = (
    "What reads polarity: auto (the target's detector, or else an inference model), rules (only "
    "a detector), or an inference model's name or folder."
)


@options.with_model_flags
def run(
    pair: options.Pair,
    perturb: options.Perturb = None,
    recipe: options.Recipe = None,
    file: options.OptionalInput = None,
    column: options.Column = None,
    encoding: options.Encoding = None,
    split_sentences: options.SplitSentences = False,
    detector: Annotated[
        str | None, Option(help="default, trinh2021 (ja and zh) or module:attribute.")
    ] = None,
    judge: Annotated[str, Option(metavar="auto|rules|MODEL", help=_JUDGE)] = "auto",
    cues: options.Cues = None,
    npi: options.Npi = None,
    limit: options.Limit = None,
    seed: options.Seed = 0,
    margin: Annotated[
        float | None,
        Option(help="Translate a sample, until each point's interval is within this, as in 0.03."),
    ] = None,
    scope: Annotated[
        list[str] | None,
        Option(metavar="rule|MODEL", help="Resolve scopes too. Repeat it for a model a language."),
    ] = None,
    label: Annotated[
        str | None, Option(help="The run's name in figures and tables. Default: its model's.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run's folder. Default: a new one in runs/.")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace a run in --out, or the file of --export.")
    ] = False,
    export: Annotated[
        Path | None,
        Option(metavar="FILE", help="Only write the sentences out, to be translated elsewhere."),
    ] = None,
    fail_over: options.FailOver = None,
    **model: Unpack[ModelKeywords],
) -> None:
    """Perturb, translate, detect polarity, and save rates and figures."""
    from negprobe.api.results import save_run
    from negprobe.runs.gating import parse_thresholds, run_breaches
    from negprobe.runs.storage import check_destination
    from negprobe.translators.external import export_sources

    probing: dict[str, Any] = {"perturb": perturb, "cues": cues, "npi": npi, "limit": limit}
    probing |= {"seed": seed, "pair": pair, "recipe": recipe}
    probing |= {"column": column, "encoding": encoding, "split_sentences": split_sentences}
    thresholds = parse_thresholds(
        fail_over or [], perturb, pair, recipe, bool(scope), detector, judge
    )
    if export:
        if margin is not None or thresholds:
            raise NegprobeError("--margin and --fail-over need translations; drop --export")
        variants = negprobe.perturb(file, keep_tokens=model["keep_tokens"], **probing)
        print(printable(export_sources([*variants.original, *variants.source], export, overwrite)))
        return
    destination = check_destination(out, overwrite)
    with progress_bar() as progress:
        result = negprobe.run(
            file,
            detector=detector,
            judge=judge,
            margin=margin,
            scope=scope,
            label=label,
            progress=progress,
            **probing,
            **model,
        )
    folder = save_run(result, destination)
    print(printable(f"{result!r}\nFiles: {folder} (start with report.html)"))
    fail_on(run_breaches(result, thresholds))
