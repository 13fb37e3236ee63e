"""python -m benchmarks.judge.fit_head --data FOLDER

Fit the judge's head for unmatched negations, and write it to negprobe/judging/unmatched.json.

The examples come from the odd-numbered lines of NTREX, in English and nine languages that have a
detector. A clause is the hypothesis, and the other language's line is the premise. The clause's
cues are unmatched once the premise has lost its negations, or the clauses that hold them.
"""

import argparse
import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from transformers import AutoModel, AutoTokenizer

from benchmarks.judge.data import lines_of, read_ntrex
from negprobe.analysis.verdicts import Side
from negprobe.judging import DEFAULT_MODEL
from negprobe.judging.evidence import OTHER, Reading, SideName
from negprobe.judging.unmatched import HEAD, Head, hypothesis_states
from negprobe.languages import Pair
from negprobe.protocols import Cue, Span, overlap
from negprobe.translators.model_files import weights_hash

_LANGUAGES = ["de", "fr", "it", "ja", "pt", "ro", "ru", "es", "zh"]
"""The draw of examples depends on this order."""
_LAYERS = [10, 12]
_PENALTY = 0.01
_LONGEST, _SHORT = 190, 70
"""These are lengths in characters of the English."""
_BATCH = 16


@dataclass(frozen=True)
class Example:
    premise: str
    hypothesis: str
    unmatched: Sequence[Span] = ()
    """These are the places in the hypothesis of the cues that the premise lacks."""


def _cues_in(side: Side, span: Span) -> list[Cue]:
    return [cue for cue in side.overt_cues if span[0] <= cue.start < span[1]]


def _examples_of(reading: Reading, name: SideName, draw: random.Random) -> Iterator[Example]:
    """Take the hypothesis from the side `name`."""
    text, other = reading.texts[name], reading.texts[OTHER[name]]
    side, other_side = reading.sides[name], reading.sides[OTHER[name]]
    whole = (0, len(other.text))
    clauses, other_clauses = text.clauses((0, len(text.text))), other.clauses(whole)
    if negated := [span for span in clauses if _cues_in(side, span)]:
        span = draw.choice(negated)
        clause, cues = text.at(span), _cues_in(side, span)
        if not other_side.overt_count:
            # A person rephrased the negation, so it is matched.
            yield Example(other.text, clause)
        elif side.overt_count == other_side.overt_count:
            places = [(cue.start - span[0], cue.end - span[0]) for cue in cues]
            yield Example(other.text, clause)
            yield Example(other.without(other_side.overt_cues, whole), clause, places)
            rest = [other.at(part) for part in other_clauses if not _cues_in(other_side, part)]
            if rest and draw.random() < 0.7:
                yield Example(" ".join(rest), clause, places)
            if draw.random() < 0.25:
                # This clause is contradicted, but has no negation to be unmatched.
                yield Example(other.text, text.without(cues, span))
    elif not side.detection.cues and draw.random() < 0.1:
        # Nor has an affirmative clause, even if the premise omits it.
        place = draw.randrange(len(clauses))
        parts = [other.at(part) for part in other_clauses]
        if len(parts) > 1:
            del parts[min(len(parts) - 1, round(place * len(parts) / len(clauses)))]
        yield Example(" ".join(parts), text.at(clauses[place]))


def examples(folder: Path) -> Iterator[Example]:
    draw = random.Random(0)
    names: list[SideName] = ["translation", "source"]
    for language in _LANGUAGES:
        pair = Pair("en", language)
        lines = lines_of([row for row in read_ntrex(folder, language) if row.number % 2], pair)
        readings = [Reading(line, pair, None) for line in lines if len(line.source) < _LONGEST]
        for name in names:
            negated = [
                reading.texts[OTHER[name]].text
                for reading in readings
                if reading.sides[OTHER[name]].overt_count and len(reading.line.source) < _SHORT
            ]
            found = []
            for example in (one for line in readings for one in _examples_of(line, name, draw)):
                # An unrelated negation in the premise matches nothing.
                if draw.random() < 0.2:
                    parts = draw.sample([example.premise, draw.choice(negated)], 2)
                    example = replace(example, premise=" ".join(parts))
                found.append(example)
            # Every pair has English, which would otherwise give half of the hypotheses.
            yield from found if name == "translation" else draw.sample(found, len(found) // 7)


def token_states(drawn: Sequence[Example]) -> Iterator[tuple[Example, list[Span], torch.Tensor]]:
    """Give each example with the places and the states of its hypothesis's tokens."""
    tokenizer = AutoTokenizer.from_pretrained(DEFAULT_MODEL)
    network = AutoModel.from_pretrained(DEFAULT_MODEL, dtype=torch.float32).eval()
    ordered = sorted(drawn, key=lambda example: len(example.premise + example.hypothesis))
    for start in range(0, len(ordered), _BATCH):
        batch = ordered[start : start + _BATCH]
        inputs = tokenizer(
            [example.premise for example in batch],
            [example.hypothesis for example in batch],
            padding=True,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        offsets = inputs.pop("offset_mapping").tolist()
        with torch.no_grad():
            hidden = network(**inputs, output_hidden_states=True).hidden_states
        for row, example in enumerate(batch):
            segments = inputs.sequence_ids(row)
            places = [span for span, part in zip(offsets[row], segments, strict=True) if part == 1]
            yield example, places, hypothesis_states(hidden, _LAYERS, row, segments)


def fitted(drawn: Sequence[Example]) -> tuple[list[float], float]:
    """Give the weights and the bias of a logistic regression over tokens."""
    rows, labels = [], []
    for example, places, states in token_states(drawn):
        if example.unmatched:
            # The tokens beside an unmatched cue are left out, since they may show it too.
            states = states[[any(overlap(at, cue) for cue in example.unmatched) for at in places]]
        rows.append(states)
        labels.append(torch.full([len(states)], float(bool(example.unmatched))))
    features, targets = torch.cat(rows), torch.cat(labels)
    mean, spread = features.mean(0), features.std(0)
    features = (features - mean) / spread
    weights, bias = torch.zeros_like(mean).requires_grad_(), torch.zeros(1).requires_grad_()
    optimiser = torch.optim.LBFGS([weights, bias], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        error = torch.nn.functional.binary_cross_entropy_with_logits(
            features @ weights + bias, targets
        )
        total = error + _PENALTY * weights.square().sum()
        torch.autograd.backward(total)
        return total

    optimiser.step(loss)  # type: ignore[no-untyped-call]
    raw = weights.detach() / spread
    return [round(weight, 5) for weight in raw.tolist()], round(bias.item() - float(mean @ raw), 5)


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the judge's head for unmatched negations.")
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    drawn = list(examples(parser.parse_args().data / "ntrex"))
    weights, bias = fitted(drawn)
    model = weights_hash(Path(hf_hub_download(DEFAULT_MODEL, "config.json")).parent)
    HEAD.write_text(json.dumps(asdict(Head(model, _LAYERS, bias, weights))) + "\n")
    print(f"Fitted on {len(drawn):,} examples, and written to {HEAD}")


if __name__ == "__main__":
    main()
