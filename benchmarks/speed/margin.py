"""What --margin saves, and how often its intervals cover the rates of the full run."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import pandas as pd

import negprobe
from negprobe.analysis.rates import make_rates
from negprobe.runs import sampling
from negprobe.runs.design import make_design
from negprobe.translators.devices import cores

MARGIN = 0.03


def simulate(corpus: Path, pair: str, device: str, draws: int) -> None:
    def run(margin: float | None) -> negprobe.Run:
        return negprobe.run(
            corpus,
            perturb="shuffle",
            pair=pair,
            model="builtin",
            device=device,
            beam=1,
            margin=margin,
        )

    sampled, full = run(MARGIN), run(None)
    everything, truth = full.measures, full.rates
    few, many = (len({*one.rows.original, *one.rows.source}) for one in [sampled, full])
    print(f"{full.counts['probed']:,} sentences; --margin {MARGIN} translates {few:,} of {many:,}")
    print(f"That is {few / many:.1%}. {full.signature}", flush=True)

    one_draw = partial(_rates, everything, sampling.Frame.of([full.rows]))
    with ProcessPoolExecutor(cores(), get_context("spawn")) as pool:
        tables = pool.map(one_draw, range(draws), chunksize=-(-draws // cores()))
        points = pd.concat(tables).merge(truth, on=["metric", "distance"], suffixes=("", "_full"))
    points = points.assign(covers=points.rate_full.between(points.low, points.high))
    has_distance, share = points.distance.notna(), points.n / points.n_full
    kinds = {
        "Overall": ~has_distance,
        "Points with under a fifth of their variants drawn": has_distance & (share < 0.2),
        "Other sampled points": has_distance & share.between(0.2, 1, inclusive="left"),
    }
    print(f"| In {draws} draws | Intervals | Cover the full run's rate |\n|---|---|---|")
    for name, chosen in kinds.items():
        print(f"| {name} | {chosen.sum():,} | {points.covers[chosen].mean():.1%} |")


def _rates(everything: pd.DataFrame, frame: sampling.Frame, seed: int) -> pd.DataFrame:
    # Definitions lose their metrics' functions on the way to a worker.
    definitions = make_design("shuffle", "en").definitions
    weights = sampling.draw(frame, lambda mask: everything[mask], definitions, MARGIN, seed)
    return make_rates(everything.assign(weight=weights)[weights > 0], definitions)
