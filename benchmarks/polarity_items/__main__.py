"""python -m benchmarks.polarity_items --data FOLDER --out FOLDER

Runs npi, npi-ablate and npi-licensed on sentences that each model was not trained on, prints the
effect of each polarity item, and saves the runs and the figure.
"""

import argparse
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

import negprobe
from benchmarks.polarity_items.sentences import ITEMS, SHORT, TEMPLATES, WRITTEN, Corpora
from negprobe.analysis.npi_effects import ALL_ITEMS
from negprobe.drawing import save_figure
from negprobe.reporting import tables
from negprobe.reporting.panels import Style
from negprobe.translators.options import ModelKeywords

MODELS: dict[str, ModelKeywords] = {
    "en-ja": {"model": "builtin"},
    "en-zh": {"model": "builtin"},
    "en-de": {"model": "google-t5/t5-small", "beam": 1},
}
_TITLES = {"en-ja": "Built-in en-ja", "en-zh": "Built-in en-zh", "en-de": "T5-small en-de"}
_QUESTIONS = {"npi": "Cue deleted (npi)", "npi-licensed": "No negation (npi-licensed)"}
_FEWEST_DRAWN = 10


def measure(sentences: list[str], pair: str, name: str, out: Path) -> pd.DataFrame:
    # Every template is negated.
    perturb = ["npi", "npi-ablate", *([] if name == TEMPLATES else ["npi-licensed"])]
    result = negprobe.run(sentences, perturb=perturb, npi=ITEMS, pair=pair, **MODELS[pair])
    result.save(out / f"{pair}-{name}", overwrite=True)
    print(f"## {pair}, {name}\n\n{result.export('npi-effects')}")
    gaps = tables.overall(result.differences)
    changes = tables.difference_table("", gaps[gaps.metric == "polarity_changed"])
    rates = tables.overall(result.rates)
    invented = tables.rate_table("", rates[rates.metric == "negation_invented"])
    print(tables.markdown(changes), tables.markdown(invented), sep="\n", flush=True)
    return result.npi_effects.assign(pair=pair, set=name)


def draw(effects: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(9, 7), layout="constrained")
    axes = figure.subplots(len(_QUESTIONS), len(MODELS), sharex=True, sharey=True)
    items = [ALL_ITEMS, *ITEMS]
    drawn = effects[effects.n >= _FEWEST_DRAWN]
    for row, (perturbation, question) in zip(axes, _QUESTIONS.items(), strict=True):
        for ax, pair in zip(row, MODELS, strict=True):
            panel = drawn[(drawn.perturbation == perturbation) & (drawn.pair == pair)]
            ax.axvline(0, color="grey", linewidth=0.8)
            for number, (name, label) in enumerate({SHORT: "real", WRITTEN: WRITTEN}.items()):
                part, style = panel[panel.set == name], Style.numbered(number)
                ax.errorbar(
                    100 * part.difference,
                    part["item"].map(items.index) + 0.3 * number - 0.15,
                    xerr=[100 * (part.difference - part.low), 100 * (part.high - part.difference)],
                    fmt=style.marker,
                    color=style.colour,
                    markersize=3.5,
                    linewidth=1,
                    label=f"{label} sentences",
                )
            ax.set_title(_TITLES[pair], fontsize=10)
        row[0].set_ylabel(question)
        row[0].set_yticks(range(len(items)), items)
        row[0].set_ylim(len(items) - 0.5, -0.5)
    axes[-1, -1].legend(loc="lower right", fontsize=8)
    figure.supxlabel(
        "Translations negated with the item, minus with its neutral form (points, 95% interval)",
        fontsize=10,
    )
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--out", type=Path, required=True, help="where the runs are saved")
    arguments = parser.parse_args()
    corpora = Corpora(arguments.data)
    effects = pd.concat(
        measure(sentences, pair, name, arguments.out)
        for pair in MODELS
        for name, sentences in corpora.sets(pair).items()
    )
    save_figure(draw(effects), arguments.out / "polarity-items.png")


if __name__ == "__main__":
    main()
