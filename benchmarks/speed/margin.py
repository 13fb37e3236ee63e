"""What --margin saves, and how often its intervals cover the rates of the full run."""

from pathlib import Path

import numpy as np
import pandas as pd

import negprobe
from negprobe import sampling
from negprobe.analysis.rates import make_rates
from negprobe.results import measures

MARGIN = 0.03


def simulate(corpus: Path, pair: str, device: str, draws: int) -> None:
    def run(margin: float | None) -> negprobe.Run:
        return negprobe.run(
            corpus, perturb="shuffle", pair=pair, model="builtin", device=device, margin=margin
        )

    sampled, full = run(MARGIN), run(None)
    everything, truth = measures(full), full.rates
    few, many = (len({*one.rows.original, *one.rows.source}) for one in [sampled, full])
    print(f"{full.counts['probed']:,} sentences; --margin {MARGIN} translates {few:,} of {many:,}")
    print(f"That is {few / many:.1%}. {full.signature}", flush=True)

    frame = sampling.Frame.of([full.rows])

    def measure(mask: np.ndarray) -> pd.DataFrame:
        return everything[mask]

    tables = []
    for seed in range(draws):
        weights = sampling.draw(frame, measure, MARGIN, seed)
        rates = make_rates(everything.assign(weight=weights)[weights > 0])
        tables.append(rates.merge(truth, on=["metric", "distance"], suffixes=("", "_full")))
    points = pd.concat(tables)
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
