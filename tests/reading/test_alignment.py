"""Faults planted in the output of a real built-in model are refused, and aligned files pass."""

import random
import re
from pathlib import Path

import pytest

import negprobe
from negprobe import NegprobeError, NegprobeWarning
from negprobe.languages import Pair
from negprobe.reading import alignment, limits
from negprobe.reading.alignment import first_misalignment, require_aligned
from negprobe.reading.parallel import ParallelText
from negprobe.training.settings import TrainingSettings
from negprobe.translators.external import export_sources

RUN = "run --pair en-ja --perturb remove --out run --sources sent --translations back"
AUDIT = "audit --judge rules --pair en-ja --source sent --translation back"
EN_JA = Pair("en", "ja")


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    """The sample corpus's variants in the order of `--export`, and the built-in model's output."""
    file = tmp_path_factory.mktemp("export") / "sent"
    variants = negprobe.perturb(perturb="remove")
    export_sources([*variants.original, *variants.source], file, overwrite=False)
    sources = file.read_text("utf-8").splitlines()
    return sources, [one.text for one in negprobe.translate(sources, pair="en-ja", model="builtin")]


def write(**files):
    for name, lines in files.items():
        Path(name).write_text("".join(f"{line}\n" for line in lines), "utf-8")


def shifted(lines, start, stop, offset):
    """The lines from `start` to `stop` stand `offset` lines too low, and the count is the same."""
    part = lines[start:stop]
    return lines[:start] + part[-offset:] + part[:-offset] + lines[stop:]


def named_lines(message):
    return [int(n.replace(",", "")) for n in re.findall(r"about line ([\d,]*\d)", message)]


def corpus(size, seed=0):
    """Made-up text with nothing but its lengths to show what belongs together."""
    rng = random.Random(seed)
    lengths = [rng.randint(3, 30) for _ in range(size)]
    kana = [chr(code) for code in range(0x3042, 0x3094)]
    return (
        [" ".join(f"w{''.join(rng.choices('bcdfg', k=5))}" for _ in range(n)) for n in lengths],
        ["".join(rng.choices(kana, k=round(2 * n * rng.uniform(0.8, 1.2)))) for n in lengths],
    )


@pytest.mark.parametrize("command", [RUN, AUDIT])
def test_the_aligned_files_pass(cli, export, command):
    write(sent=export[0], back=export[1])
    assert cli(command).status == 0


@pytest.mark.parametrize("command", [RUN, AUDIT])
@pytest.mark.parametrize(
    ("start", "stop", "offset", "distance"),
    [
        (0, None, 1, "1 line below"),
        (0, None, -1, "1 line above"),
        (0, None, 7, "7 lines below"),
        (350, None, -1, "1 line above"),
        (-25, None, 1, "1 line below"),
        (200, 240, -2, "2 lines above"),
    ],
)
def test_a_shift_is_refused_and_placed(cli, export, command, start, stop, offset, distance):
    sources, outputs = export
    write(sent=sources, back=shifted(outputs, start, stop or len(outputs), offset))
    outcome = cli(command)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert distance in outcome.err
    edges = [start % len(sources) + 1, *([stop] if stop else [])]
    assert named_lines(outcome.err) == pytest.approx(edges, abs=10)
    assert not Path("run").exists()


@pytest.mark.parametrize("command", [RUN, AUDIT])
def test_swapped_and_sorted_files_are_refused(cli, export, command):
    sources, outputs = export
    for sent, back, cause in [(outputs, sources, "swapped"), (sources, sorted(outputs), "order")]:
        write(sent=sent, back=back)
        outcome = cli(command)
        assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
        assert cause in outcome.err


def test_a_shifted_reference_is_refused(cli, export):
    sources, outputs = export
    write(sent=sources, back=outputs, reference=["", *outputs[:-1]])
    assert "reference is out of step with sent" in cli(f"{AUDIT} --reference reference").err


def test_the_first_of_two_slips_is_named(export):
    sources, outputs = export
    fault = first_misalignment(sources, [*outputs[:100], *outputs[101:150], *outputs[151:], "", ""])
    assert (fault.first, fault.offset) == (pytest.approx(101, abs=5), -1)


def test_a_shift_shows_among_unusable_lines(export):
    sources, outputs = export
    spoilt = ["#VALUE!" if number % 3 == 0 else line for number, line in enumerate(outputs)]
    assert first_misalignment(sources, shifted(spoilt, 400, len(spoilt), 1)).offset == 1


def test_numbers_find_translations_far_from_their_sources():
    sources, outputs = ([f"{line} {i}" for i, line in enumerate(side)] for side in corpus(400))
    assert first_misalignment(sources, outputs) is None
    assert first_misalignment(sources, shifted(outputs, 0, 400, 100)).offset == 100
    fault = first_misalignment(sources, outputs[:200] + sorted(outputs[200:]))
    assert (fault.first, fault.offset) == (pytest.approx(201, abs=5), None)


def test_no_piece_of_the_aligned_files_is_refused(export):
    rng = random.Random(0)
    for size in [1, 2, 3, 5, 10, 30, 100, 300] * 5:
        start = rng.randrange(len(export[0]) - size)
        sources, outputs = (side[start : start + size] for side in export)
        assert require_aligned(sources, outputs, EN_JA, ("sent", "back")) is None


@pytest.mark.parametrize("share", [0.2, 0.8, 1])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda source, rng: "",
        lambda source, rng: "#VALUE!",
        lambda source, rng: f"Error: rate limit exceeded ({rng.getrandbits(32):x})",
        lambda source, rng: source,
        lambda source, rng: "行かない。" if "not" in source else "行く。",
        lambda source, rng: "ない" * rng.randint(2, 40),
        lambda source, rng: "".join(rng.choices("あいうえおかきくけこ", k=rng.randint(5, 25))),
    ],
    ids=["blank", "value", "error", "copy", "toy", "loop", "noise"],
)
def test_a_bad_but_aligned_system_is_not_refused(export, spoil, share):
    rng = random.Random(0)
    spoilt = [
        spoil(source, rng) if rng.random() < share else output
        for source, output in zip(*export, strict=True)
    ]
    assert require_aligned(export[0], spoilt, EN_JA, ("sent", "back")) is None


def test_sources_that_alternate_or_repeat_show_no_shift():
    """The long sources have the short translations, so each fits its neighbours better."""
    sources, outputs = corpus(300)
    sources = [(line * 9)[: 30 if i % 2 else 90] for i, line in enumerate(sources)]
    outputs = [(line * 2)[: 12 if i % 2 else 5] for i, line in enumerate(outputs)]
    assert first_misalignment(sources, outputs) is None
    assert first_misalignment(sources[:2] * 150, outputs[:2] * 150) is None


SAYINGS = {
    "en": "This is not the way.",
    "de": "Das ist nicht der Weg.",
    "fr": "Ce n'est pas le chemin.",
    "ro": "Acesta nu este drumul.",
    "ja": "この道ではない。",
    "zh": "不是这条路。",
}


@pytest.mark.parametrize("pair", ["de-en", "en-fr", "ro-en", "ja-zh", "zh-ja", "de-fr", "en-zh"])
def test_swapped_languages_are_refused_in_any_script(pair):
    source, translation = ([SAYINGS[code]] for code in pair.split("-"))
    assert list(negprobe.audit(source, translation, pair=pair, judge="rules").lines.verdict) == [
        "kept"
    ]
    with pytest.raises(NegprobeError, match="seem to be swapped"):
        negprobe.audit(translation, source, pair=pair, judge="rules")


@pytest.fixture
def small_blocks(monkeypatch):
    """A few thousand lines then take the path of a corpus of millions."""
    monkeypatch.setattr(limits, "BLOCK_ITEMS", 200)
    monkeypatch.setattr(alignment, "_OVERLAP", 40)
    monkeypatch.setattr(alignment, "_GLANCE_LINES", 100)
    monkeypatch.setattr(alignment, "_CLOSELY_READ", 400)


@pytest.mark.parametrize("as_table", [False, True])
@pytest.mark.parametrize(
    ("start", "stop", "is_noise"),
    [
        (0, 4000, False),
        (2930, 4000, False),
        (3950, 4000, False),
        (1500, 3000, False),
        (180, 230, True),
    ],
)
def test_training_allows_a_passing_slip_and_evaluation_none(
    tmp_path, monkeypatch, small_blocks, as_table, start, stop, is_noise
):
    monkeypatch.chdir(tmp_path)
    sources, outputs = corpus(4000)
    outputs = shifted(outputs, start, stop, 1)
    write(a=sources, b=outputs, table=map("\t".join, zip(sources, outputs, strict=True)))
    text = ParallelText((Path("table"),) if as_table else (Path("a"), Path("b")), EN_JA)
    with pytest.raises(NegprobeError, match="1 line below") as refusal:
        list(text)
    assert named_lines(str(refusal.value))[0] == pytest.approx(start + 1, abs=50)
    examples = TrainingSettings(text, Path("model")).examples
    if is_noise:
        with pytest.warns(NegprobeWarning, match="out of step in about"):
            assert len(list(examples)) == 4000
    else:
        with pytest.raises(NegprobeError, match="1 line below"):
            list(examples)


def test_a_long_aligned_stream_comes_through_whole(small_blocks):
    pairs = list(zip(*corpus(4000), strict=True))
    lines = ((number, *pair) for number, pair in enumerate(pairs, 1))
    assert list(alignment.aligned_stream(lines, "corpus", noisy=False)) == pairs
