"""What cross-validation found, as scores, a table and a heat map."""

import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from negprobe.files import write_text
from negprobe.scope.folds import FOLDS, PARTS, TRAINING_SETS
from negprobe.scope.scoring import Scores

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Transfer:
    model: str
    results: Mapping[tuple[str, int], Mapping[str, Scores]]
    """Maps a training set and a fold to the scores on each part of the corpus."""

    def folds(self, training_set: str) -> list[int]:
        return sorted(fold for name, fold in self.results if name == training_set)

    def finished(self, training_sets: Iterable[str] = TRAINING_SETS) -> list[str]:
        """List the training sets that have at least one finished fold."""
        return [name for name in training_sets if self.folds(name)]

    def scores(self, training_set: str, part: str) -> Scores:
        """Add up the finished folds' counts, so that every negation weighs the same."""
        folds = self.folds(training_set)
        return sum((self.results[training_set, fold][part] for fold in folds), Scores())

    def save(self, folder: Path) -> None:
        """Write `scores.csv`, and the heat map as `transfer.png` and `transfer.pdf`."""
        from negprobe.drawing import save_figure

        lines = ["train,test,folds,scopes,scope_recall,token_f1\n"]
        for name in self.finished():
            for part in PARTS:
                scores = self.scores(name, part)
                counts = f"{len(self.folds(name))},{scores.scopes.gold}"
                rates = f"{scores.scopes.recall:.2f},{scores.scope_tokens.f1:.2f}"
                lines.append(f"{name},{part},{counts},{rates}\n")
        write_text(folder / "scores.csv", "".join(lines))
        if self.results:
            figure = make_heatmap(self)
            for suffix in ("png", "pdf"):
                save_figure(figure, folder / f"transfer.{suffix}")


def make_heatmap(transfer: Transfer) -> "Figure":
    """Draw Table 5's scope recall or, if none of its rows is finished, Table 4's."""
    # The command line imports this module, and shouldn't wait for these.
    import numpy as np
    from matplotlib.figure import Figure

    from negprobe.drawing import drawable, literal_style

    names = transfer.finished(PARTS) or transfer.finished()
    recall = np.array(
        [[transfer.scores(name, part).scopes.recall for part in PARTS] for name in names]
    )
    figure = Figure(figsize=(6.8, 1.7 + 0.7 * len(names)), layout="constrained")
    ax = figure.subplots()
    # At least five points from end to end, so that noise doesn't get the whole range of colours.
    margin = max(0, 5 - np.ptp(recall)) / 2
    low, high = recall.min() - margin, recall.max() + margin
    image = ax.imshow(recall, cmap="Blues", vmin=low, vmax=high, aspect="auto")
    for (row, column), value in np.ndenumerate(recall):
        colour = "white" if value > low + 0.6 * (high - low) else "black"
        ax.text(column, row, f"{value:.1f}", ha="center", va="center", color=colour)
    ax.set_xticks(range(len(PARTS)), [label.replace(", ", "\n") for label in PARTS.values()])
    ax.set_yticks(range(len(names)), [_row_label(transfer, name) for name in names])
    ax.set(xlabel="Tested on", ylabel="Trained on")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.axvline(1.5, color="white", linewidth=4)
    if names == list(PARTS):
        ax.axhline(1.5, color="white", linewidth=4)
    ax.set_title(textwrap.fill(drawable(transfer.model), 56), fontsize=10, **literal_style())
    figure.colorbar(image, label="Scope recall (%)")
    return figure


def _row_label(transfer: Transfer, name: str) -> str:
    label, folds = TRAINING_SETS[name].replace(", ", "\n"), len(transfer.folds(name))
    return label if folds == FOLDS else f"{label}\n({folds} of {FOLDS} folds)"
