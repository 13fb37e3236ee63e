"""How often misaligned files are refused, how near the named line is, and the false refusals.

python -m benchmarks.alignment --data DATA
"""

import argparse
import csv
import itertools
import random
import statistics
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import negprobe
from negprobe.languages import Pair, are_swapped
from negprobe.reading.alignment import first_misalignment
from negprobe.reading.text import read_lines
from negprobe.translators.external import export_sources

NTREX = {"en": "src.eng", "de": "ref.deu", "fr": "ref.fra", "ro": "ref.ron", "ja": "ref.jpn"}
NTREX |= {"zh": "ref.zho-CN", "es": "ref.spa", "it": "ref.ita", "pt": "ref.por"}
NTREX |= {"ru": "ref.rus", "ko": "ref.kor"}
SIZES = [20, 50, 300, 1000]
KINDS = ["whole", "midway", "last 20 lines", "30 lines", "reordered", "swapped"]


@dataclass(frozen=True)
class Text:
    group: str
    name: str
    pair: Pair
    sources: list[str]
    translations: list[str]

    def piece(self, size: int, rng: random.Random) -> tuple[list[str], list[str]]:
        start = rng.randint(0, max(0, len(self.sources) - size))
        return self.sources[start : start + size], self.translations[start : start + size]


def lines(path: Path) -> list[str]:
    return read_lines(path, [], "utf-8")


def table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", restval=""))


def public_texts(data: Path) -> Iterator[Text]:
    news = {c: lines(data / f"ntrex/newstest2019-{name}.txt") for c, name in NTREX.items()}
    for one, other in itertools.permutations(news, 2):
        yield Text("NTREX", f"{one}-{other}", Pair(one, other), news[one], news[other])
    for file in sorted(data.glob("wmt22/*.[hr]*.*.??")):
        pair = file.name.split(".")[1]
        sources = lines(file.with_name(f"generaltest2022.{pair}.src.en"))
        yield Text("WMT", file.name, Pair.parse(pair), sources, lines(file))
    for file in sorted(data.glob("wmt24/[Gr]*")):
        sources = lines(file.with_name("source.en"))
        yield Text("WMT", file.name, Pair("en", file.suffix[1:]), sources, lines(file))
    for file in sorted(data.glob("tatoeba/*.tsv")):
        english, others = zip(*(line.split("\t") for line in lines(file)), strict=True)
        yield Text("Tatoeba", file.name, Pair.parse(file.stem), list(english), list(others))
    yield from other_texts(data)


def other_texts(data: Path) -> Iterator[Text]:
    tables = [(f"error-labels/eval.{p}.txt", f"{p[:2]}-{p[2:]}") for p in ["ende", "zhen"]]
    tables += [(str(f.relative_to(data)), f.suffixes[0][1:]) for f in data.glob("error-*/wmt*")]
    for name, pair in sorted([*tables, ("demetr/dev.tsv", "zh-en")]):
        rows = table(data / name)
        sources = [row.get("source") or row["c_source_sent"] for row in rows]
        for key in ["translation", "d_reference_sent", "e_system_output", "correct", "wrong"]:
            if key in rows[0]:
                outputs = [row[key] for row in rows]
                yield Text("Other", f"{name} {key}", Pair.parse(pair), sources, outputs)
    for file in sorted(data.glob("contrastive-en-zh/neg.*.zh")):
        sources = lines(file.with_suffix(".en"))
        yield Text("Other", file.name, Pair("en", "zh"), sources, lines(file))
    for file in sorted(data.glob("contrastive-en-de/*/tgt.*")):
        sources = lines(file.with_name("src.en"))
        yield Text(
            "Other", f"{file.parent.name}/{file.name}", Pair("en", "de"), sources, lines(file)
        )


def exports() -> Iterator[Text]:
    """What `run --export` writes for the sample corpus, translated by the built-in models."""
    for perturbation, pair in itertools.product(["remove", "npi", "shuffle"], ["en-ja", "en-zh"]):
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "sources.txt"
            variants = negprobe.perturb(perturb=perturbation)
            export_sources([*variants.original, *variants.source], file, overwrite=False)
            sources = lines(file)
        outputs = [one.text for one in negprobe.translate(sources, pair=pair, model="builtin")]
        name = f"{perturbation} {pair}"
        yield Text(f"Export of {perturbation}", name, Pair.parse(pair), sources, outputs)


def shifted(outputs: list[str], start: int, stop: int, offset: int) -> list[str]:
    """Lines are split at one end of the stretch and lost at the other, so the count stays."""
    part = outputs[start:stop]
    if offset > 0:
        part = [line[: len(line) // 2] for line in part[:offset]] + part[:-offset]
    else:
        part = part[-offset:] + [line[len(line) // 2 :] for line in part[offset:]]
    return outputs[:start] + part + outputs[stop:]


def stretch(kind: str, size: int, rng: random.Random) -> tuple[int, int]:
    if kind == "30 lines":
        start = rng.randint(0, max(0, size - 40))
        return start, min(size, start + 30)
    midway = rng.randint(size // 4, 3 * size // 4)
    return {"midway": midway, "last 20 lines": size - 20}.get(kind, 0), size


def plant(texts: Sequence[Text], size: int, trials: int, rng: random.Random) -> None:
    """Print one row of the table: each kind of fault in pieces of `size` lines."""
    found: Counter[str] = Counter()
    misses, right_offsets = [], 0
    for kind, _ in itertools.product(KINDS, range(trials)):
        text = rng.choice(texts)
        sources, outputs = text.piece(size, rng)
        if kind == "swapped":
            found[kind] += are_swapped(outputs, sources, text.pair)
        elif kind == "reordered":
            found[kind] += bool(first_misalignment(sources, rng.sample(outputs, len(outputs))))
        else:
            start, stop = stretch(kind, len(sources), rng)
            offset = rng.choice([-1, 1]) * rng.choice([1, 1, 2, 3])
            if fault := first_misalignment(sources, shifted(outputs, start, stop, offset)):
                found[kind] += 1
                misses.append(abs(fault.first - 1 - start))
                right_offsets += fault.offset == offset
    cells = [texts[0].group, f"{len(sources):,}", *(str(found[kind]) for kind in KINDS)]
    if len(misses) > 1:
        ninth = statistics.quantiles(misses, n=10, method="inclusive")[-1]
        cells += [f"{statistics.median(misses):.0f}", f"{ninth:.0f}"]
        cells += [f"{right_offsets} of {len(misses)}"]
    print("|", " | ".join(cells), "|", flush=True)


def spoilers(rng: random.Random) -> dict[str, Callable[[str, str], str]]:
    """What a bad but aligned system makes of a source and its good translation."""
    return {
        "blank": lambda source, good: "",
        "#VALUE!": lambda source, good: "#VALUE!",
        "error": lambda source, good: f"Error 429: rate limit (request {rng.getrandbits(40):x})",
        "copy": lambda source, good: source,
        "constant": lambda source, good: "わかりません。",
        "toy": lambda source, good: "行かない。" if "not" in source else "行く。",
        "loop": lambda source, good: good[:5] + "nur " * rng.randint(3, 60),
        "cut": lambda source, good: good[: rng.randint(1, 20)],
        "noise": lambda source, good: "".join(
            chr(rng.randint(0x3041, 0x3093)) for _ in range(rng.randint(3, 40))
        ),
    }


def false_refusals(groups: dict[str, list[Text]], pieces: int, rng: random.Random) -> None:
    tried: Counter[str] = Counter()
    refused: Counter[str] = Counter()

    def check(
        kind: str, text: Text, sources: list[str], outputs: list[str], note: str = ""
    ) -> None:
        tried[kind] += 1
        fault = are_swapped(sources, outputs, text.pair) or first_misalignment(sources, outputs)
        if fault:
            refused[kind] += 1
            print(f"refused: {kind} {note} of {text.name}, from {sources[0][:40]!r}: {fault}")

    for text in itertools.chain(*groups.values()):
        check("whole files", text, text.sources, text.translations)
    for _ in range(pieces):
        text = rng.choice(rng.choice(list(groups.values())))
        sources, outputs = text.piece(round(1000 ** rng.random()), rng)
        check("pieces of 1 to 1,000 lines", text, sources, outputs)
        name, spoil = rng.choice(list(spoilers(rng).items()))
        share = rng.choice([0.2, 0.5, 0.8, 0.95, 1])
        spoilt = [
            spoil(source, good) if rng.random() < share else good
            for source, good in zip(sources, outputs, strict=True)
        ]
        check("the same, with a fifth to all lines spoilt", text, sources, spoilt, name)
    for kind, count in tried.items():
        print(f"False refusals in {kind}: {refused[kind]} of {count:,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--trials", type=int, default=10, help="For each cell of the table.")
    parser.add_argument("--pieces", type=int, default=1000, help="Aligned pieces to try.")
    parser.add_argument("--seed", type=int, default=0)
    flags = parser.parse_args()
    rng = random.Random(flags.seed)
    groups: dict[str, list[Text]] = {}
    for text in [*public_texts(flags.data), *exports()]:
        groups.setdefault(text.group, []).append(text)

    if flags.trials:
        print(f"Faults found, of {flags.trials}; then by how many lines the named line is off")
        print("| Text | Lines |", " | ".join(KINDS), "| median | 90% | right offset |")
        for group, texts in groups.items():
            sizes = [100, len(texts[0].sources)] if group.startswith("Export") else SIZES
            for size in sizes if group != "Other" else []:
                plant(texts, size, flags.trials, rng)
    if flags.pieces:
        false_refusals(groups, flags.pieces, random.Random(flags.seed))


if __name__ == "__main__":
    main()
