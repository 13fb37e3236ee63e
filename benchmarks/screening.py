"""python -m benchmarks.screening --data FOLDER [--models] [--show N]

Counts the lines of real translations that are marked `wrong_language` or `degenerate`, file by
file, and the planted faults that are found, kind by kind. The planted messages are model-written.
"""

import argparse
import json
import random
import shutil
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import negprobe
from negprobe.languages import UNSPACED, Pair
from negprobe.screening import Screen

Lines = list[tuple[str, str]]
ASSETS = Path(negprobe.__file__).parent / "assets"
NTREX = {
    "de": "deu", "fr": "fra", "ro": "ron", "ja": "jpn", "zh": "zho-CN",
    "es": "spa", "it": "ita", "pt": "por", "ru": "rus", "ko": "kor",
}  # fmt: skip
TARGETS = ["de", "fr", "ro", "ja", "zh", "en", "es", "it", "pt", "ru"]
PART = 50_000
CELLS = ["#VALUE!", "#N/A", "#REF!", "#NAME?", "#DIV/0!", "#WERT!", "Err:502"]
MESSAGES = [
    "Error: rate limit exceeded",
    "Error 429: request {id} was refused",
    '{{"error": {{"code": 503, "id": "{id}"}}}}',
    "<html><body><h1>502 Bad Gateway</h1></body></html>",
    "Traceback (most recent call last):",
    "requests.exceptions.ConnectionError: {id}",
    "The service is busy, so try again later (request {id})",
    "None",
    "null",
    "nan",
]
STOCK_ANSWERS = {
    "de": "Ich weiß es nicht.",
    "fr": "Je ne sais pas.",
    "ro": "Nu știu.",
    "ja": "わかりません。",
    "zh": "我不知道。",
    "en": "I don't know.",
    "es": "No lo sé.",
    "it": "Non lo so.",
    "pt": "Não sei.",
    "ru": "Я не знаю.",
}


def read_lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")


def ntrex(data: Path, language: str) -> list[str]:
    name = "src.eng" if language == "en" else f"ref.{NTREX[language]}"
    return read_lines(data / "ntrex" / f"newstest2019-{name}.txt")


def real_files(data: Path) -> Iterator[tuple[str, Pair, Lines]]:
    """Each file out of English and, if people wrote it, into English too."""
    files = [("ntrex", code, ntrex(data, "en"), ntrex(data, code)) for code in NTREX]
    for path in sorted((data / "wmt22").glob("*.[hr][ye][pf].*")):
        _, pair, kind, name, language = path.name.split(".")
        sources = read_lines(path.with_name(f"generaltest2022.{pair}.src.en"))
        files.append((f"wmt22 {kind} {name}", language, sources, read_lines(path)))
    for path in sorted((data / "wmt24").glob("[Gr]*")):
        # The first line is a marker.
        sources = read_lines(path.with_name("source.en"))[1:]
        name = "ref A" if path.stem == "refA" else f"hyp {path.stem}"
        files.append((f"wmt24 {name}", path.suffix[1:], sources, read_lines(path)[1:]))
    for language in ("ja", "zh"):
        rows = [line.split("\t") for line in read_lines(data / "tatoeba" / f"en-{language}.tsv")]
        files.append(("tatoeba", language, [row[0] for row in rows], [row[1] for row in rows]))
    for name, language, english, translations in files:
        yield name, Pair("en", language), list(zip(english, translations, strict=True))
        if "hyp" not in name:
            yield name, Pair(language, "en"), list(zip(translations, english, strict=True))


def marked(pair: Pair, lines: Lines) -> list[bool]:
    screen = Screen(pair)
    parts = (lines[start : start + PART] for start in range(0, len(lines), PART))
    return [status != "ok" for part in parts for status in screen.statuses(part)]


def report(name: str, pair: Pair, lines: Lines, show: int) -> None:
    found = [line for line, mark in zip(lines, marked(pair, lines), strict=True) if mark]
    print(f"{name:22} {pair} {len(found):5} of {len(lines):6} {len(found) / len(lines):7.2%}")
    for source, translation in random.Random(0).sample(found, min(show, len(found))):
        print(f"    {source[:100]!r} -> {translation[:100]!r}")


def faults(data: Path, target: str, lines: Lines) -> dict[str, Callable[[int], str]]:
    """For each kind of fault, what it puts in place of the translation with a given number."""
    rng = random.Random(0)

    def shuffled(number: int) -> str:
        words = lines[number][0].split()
        return " ".join(rng.sample(words, len(words)))

    def near_copy(number: int) -> str:
        source, translation = lines[number]
        first = translation[:2] if target in UNSPACED else translation.split()[0]
        return " ".join([first, *source.split()[1:]])

    def loop(number: int) -> str:
        translation = lines[number][1]
        if target in UNSPACED:
            return translation[:8] + translation[:8][-rng.randint(2, 6) :] * rng.randint(3, 12)
        words = translation.split()[:5]
        return " ".join(words + words[-rng.randint(1, 4) :] * rng.randint(3, 12))

    kinds: dict[str, Callable[[int], str]] = {
        "spreadsheet error": lambda _: rng.choice(CELLS),
        "service error": lambda _: rng.choice(MESSAGES).format(id=rng.randbytes(6).hex()),
        "copy": lambda number: lines[number][0],
        "shuffled copy": shuffled,
        "near copy": near_copy,
        "loop": loop,
        "stock answer": lambda _: STOCK_ANSWERS[target],
    }
    for language in TARGETS:
        if language != target:
            kinds[f"in {language}"] = ntrex(data, language).__getitem__
    return kinds


def report_planted(data: Path) -> None:
    """Plant each fault in a fifth of NTREX's lines. The source is English, or else Italian."""
    shares: dict[str, dict[str, str]] = {}
    for target in TARGETS:
        pair = Pair("it" if target == "en" else "en", target)
        lines = list(zip(ntrex(data, pair.source), ntrex(data, target), strict=True))
        for kind, fault in faults(data, target, lines).items():
            spoiled = list(lines)
            for number in range(0, len(lines), 5):
                spoiled[number] = (lines[number][0], fault(number))
            found = marked(pair, spoiled)[::5]
            shares.setdefault(kind, {})[target] = f"{sum(found) / len(found):.1%}"
    print(" " * 18, *(f"{target:>7}" for target in TARGETS))
    for kind, row in shares.items():
        print(f"{kind:18}", *(f"{row.get(target, ''):>7}" for target in TARGETS))


def wrong_vocabularies(target: str) -> dict[str, Sequence[str]]:
    """The tokens of the other built-in model, and the model's own in a random order."""

    def tokens(language: str) -> list[str]:
        path = ASSETS / "models" / f"en-{language}" / "vocab.json"
        return list(json.loads(path.read_bytes()))

    end, unknown, *ordinary, pad = tokens(target)
    random.Random(0).shuffle(ordinary)
    return {
        "swapped": tokens("zh" if target == "ja" else "ja"),
        "permuted": [end, unknown, *ordinary, pad],
    }


def report_models(show: int) -> None:
    sentences = read_lines(ASSETS / "sample" / "en.txt")
    for target in ("ja", "zh"):
        pair = Pair("en", target)
        rows = negprobe.run(sentences, perturb="shuffle", pair=str(pair), model="builtin").rows
        lines = list(zip(rows.source, rows.translation, strict=True))
        report("built-in, shuffle", pair, lines, show)
        for name, tokens in wrong_vocabularies(target).items():
            with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
                model = shutil.copytree(ASSETS / "models" / str(pair), Path(scratch) / "model")
                ids = {token: number for number, token in enumerate(tokens)}
                (model / "vocab.json").write_text(json.dumps(ids), encoding="utf-8")
                answers = negprobe.translate(sentences[::4], pair=str(pair), model=model, beam=1)
            texts = [answer.text for answer in answers]
            report(f"vocab.json {name}", pair, list(zip(sentences[::4], texts, strict=True)), 0)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--models", action="store_true", help="also run the built-in models")
    parser.add_argument("--show", type=int, default=0, help="print this many marked lines a file")
    arguments = parser.parse_args()
    print("Marked lines of real translations")
    for name, pair, lines in real_files(arguments.data):
        report(name, pair, lines, arguments.show)
    print("\nPlanted faults that were found")
    report_planted(arguments.data)
    if arguments.models:
        print("\nMarked lines of the built-in models")
        report_models(arguments.show)


if __name__ == "__main__":
    main()
