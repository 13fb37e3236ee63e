"""What cross-validation found: each training set's scores on each part of the corpus."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from negprobe.files import write_text
from negprobe.scope.folds import PARTS, TRAINING_SETS
from negprobe.scope.scoring import Scores


@dataclass(frozen=True)
class Transfer:
    model: str
    results: Mapping[tuple[str, int], Mapping[str, Scores]]
    """By training set and fold, the scores on that fold of each part."""

    def folds(self, training_set: str) -> list[int]:
        return sorted(fold for name, fold in self.results if name == training_set)

    def finished(self, training_sets: Iterable[str] = TRAINING_SETS) -> list[str]:
        """Those of the training sets that have at least one fold."""
        return [name for name in training_sets if self.folds(name)]

    def scores(self, training_set: str, part: str) -> Scores:
        """The finished folds' counts added up, so that every negation weighs the same."""
        folds = self.folds(training_set)
        return sum((self.results[training_set, fold][part] for fold in folds), Scores())

    def save(self, folder: Path) -> None:
        """Write `scores.csv`, and the heat map as `transfer.png` and `transfer.pdf`."""
        from negprobe.drawing import save_figure
        from negprobe.scope.heatmap import make_heatmap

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
