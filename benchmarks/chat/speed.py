"""python -m benchmarks.chat.speed [--model NAME] [--pair en-de] [--items 128] [--device cpu]

Times `negprobe translate` against a plain transformers script, each as a whole process, on both
sides of items of the built-in suite. The model is converted beforehand, and no cache is read.
"""

import argparse
import json
import tempfile
from pathlib import Path

from benchmarks.speed.timing import NEGPROBE, timed
from negprobe.checks.suite import built_in_suite
from negprobe.languages import Pair
from negprobe.reading.text import cleaned_translations, normalise
from negprobe.translators.backends import locate
from negprobe.translators.chat.answers import read_answer
from negprobe.translators.chat.prompt import Prompt


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--pair", default="en-de")
    parser.add_argument("--items", type=int, default=128)
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    pair = Pair.parse(arguments.pair)
    _, folder = locate(pair, arguments.model)
    items = built_in_suite(pair.source).drawn(arguments.items, 0)
    sources = list(dict.fromkeys(map(normalise, items.sentences())))

    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "sources.txt"
        command = [*NEGPROBE, "translate", "--pair", pair, "--model", folder, "--input", file]
        command += ["--device", arguments.device, "--no-cache"]
        file.write_text(f"{sources[0]}\n", encoding="utf-8")
        timed(command)
        file.write_text("".join(f"{source}\n" for source in sources), encoding="utf-8")
        ours = timed(command)
        script = Path(__file__).with_name("plain_transformers.py")
        # -P keeps the script's folder off the path.
        plain = timed(["-P", script, folder, Prompt.of(None, pair).text, arguments.device], file)

    answers = zip(sources, map(json.loads, plain.lines), strict=True)
    expected = cleaned_translations(
        {source: read_answer(source, answer, True, pair) for source, answer in answers}
    )
    same = sum(expected[s].text == line for s, line in zip(sources, ours.lines, strict=True))
    for name, timing in [("plain transformers", plain), ("negprobe", ours)]:
        print(f"{name:20} {timing.seconds:7.1f} s {timing.megabytes:7,.0f} MB")
    print(f"{plain.seconds / ours.seconds:.1f} times as fast; {same} of {len(sources)} identical")


if __name__ == "__main__":
    main()
