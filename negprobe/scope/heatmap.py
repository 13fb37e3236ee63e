"""The heat map of transfer between first languages."""

import textwrap

import numpy as np
from matplotlib.figure import Figure

from negprobe.drawing import drawable, literal_style
from negprobe.scope.folds import FOLDS, PARTS, TRAINING_SETS
from negprobe.scope.transfer import Transfer


def make_heatmap(transfer: Transfer) -> Figure:
    """Table 5's scope recall. With none of its rows finished, Table 4's."""
    names = transfer.finished(PARTS) or transfer.finished()
    recall = np.array([[transfer.scores(n, part).scopes.recall for part in PARTS] for n in names])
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
