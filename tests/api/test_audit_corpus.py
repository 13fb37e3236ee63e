"""An audit of a training corpus: the table of cues, and the corpus without its doubtful pairs."""

import gzip
import json
import random
import sys
from pathlib import Path

import pandas as pd
import pytest
from scipy import stats

import negprobe
from negprobe import NegprobeError, NegprobeWarning
from negprobe.analysis.cues import cue_names
from negprobe.api.audit import _tell_of_cost
from negprobe.errors import recording_warnings
from negprobe.languages import Pair
from negprobe.plugins import load_detector
from negprobe.reading.parallel import parallel_text

pytestmark = pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")

PAIRS = [
    ("The door is not open.", "Die Tür ist nicht offen."),
    ("I do not sing and do not dance.", "Ich singe und tanze."),
    ("He  cannot swim, don&rsquo;t you know.", "Er kann nicht schwimmen, weißt du das nicht."),
    ("She never drives.", "Sie fährt nie."),
    ("The bridge is unsafe.", "Die Brücke ist sicher."),
    ("We have bread.", "Wir haben kein Brot."),
    ("It is not late.", "It is not late."),
    ("They are at home.", "Sie sind zu Hause."),
]
KEPT = [PAIRS[place] for place in [0, 2, 3, 7]]
AUDIT = "audit --judge rules --pair en-de"


def tsv(pairs):
    return "".join(f"{source}\t{target}\n" for source, target in pairs)


def as_csv(pairs):
    rows = [(source, target, "two\nlines") for source, target in pairs]
    return pd.DataFrame(rows, columns=["en", "de", "note"]).to_csv(index=False)


def as_json(pairs):
    return "".join(json.dumps({"en": en, "de": de, "id": 7}) + "\n" for en, de in pairs)


def from_excel(pairs):
    rows = "".join(f"{en}\t{de}\t0.50\r\n" for en, de in pairs)
    return f"My corpus\r\nen\tde\tscore\r\n{rows}"


def trained_on(file):
    return list(parallel_text(Path(file), [], Pair("en", "de")))


def filtered(table, out, **more):
    return negprobe.audit(table=table, pair="en-de", judge="rules", filtered=out, **more).filtered


@pytest.mark.parametrize(
    ("language", "text", "names"),
    [
        ("en", "No one CANNOT go; I don’t, and she refused.", ["nobody", "not", "n't"]),
        ("en", "It is unsafe, illegal and useless.", ["un-", "in-", "-less"]),
        (
            "ja",
            "行かなかった。ありません。不可能だ。無理だ。",
            ["ない", "ません", "不-", "negative word"],
        ),
        ("zh", "我没有钱，他沒來，别走。", ["没", "没", "别"]),
        ("de", "Er hat keinen sinnlosen Plan.", ["kein", "-los"]),
        ("es", "Es imposible.", ["other affix"]),
    ],
)
def test_the_forms_of_a_cue_have_one_name(language, text, names):
    assert cue_names(load_detector("default", language).detect(text), language) == names


def test_each_cue_has_the_share_of_its_usable_lines_whose_other_side_is_not_negated():
    result = negprobe.audit(*map(list, zip(*PAIRS, strict=True)), pair="en-de", judge="rules")
    cues = result.cues.set_index(["language", "cue"])
    assert {key: (row.unmatched, row.n) for key, row in cues.iterrows()} == {
        ("en", "any cue"): (2, 5),
        ("en", "not"): (1, 3),
        ("en", "n't"): (0, 1),
        ("en", "never"): (0, 1),
        ("en", "un-"): (1, 1),
        ("de", "any cue"): (1, 4),
        ("de", "nicht"): (0, 2),
        ("de", "nie"): (0, 1),
        ("de", "kein"): (1, 1),
    }
    row = cues.loc["en", "not"]
    wilson = stats.binomtest(1, 3).proportion_ci(method="wilson")
    assert (row.rate, row.low, row.high, row.flagged) == pytest.approx((1 / 3, *wilson, 1))
    assert (row.example_line, row.example_source) == (2, PAIRS[1][0])
    assert cues.example_line["en", "any cue"] == 5


def test_a_rephrasing_is_unmatched_and_not_flagged():
    result = negprobe.audit(
        ["He did not come."], ["Er weigerte sich."], pair="en-de", judge="rules"
    )
    assert result.cues[["unmatched", "flagged"]].to_numpy().tolist() == [[1, 0], [1, 0]]


def test_the_judge_answers_for_a_side_with_no_detector():
    class Judge:
        def judge(self, pairs):
            return ["kept" if "Nie" in translation else "dropped" for _, translation in pairs]

    sources, translations = ["I do not sing.", "I do not swim."], ["Nie śpiewam.", "Pływam."]
    cues = negprobe.audit(sources, translations, pair="en-pl", judge=Judge()).cues
    assert set(zip(cues.side, cues.rate, cues.basis, strict=True)) == {("source", 0.5, "judge")}


def test_the_cues_are_in_the_summary_and_in_every_file(cli):
    Path("in.tsv").write_text(tsv([*PAIRS, ("<b>Not</b> so.", "<i>Doch</i>, genau so.")]), "utf-8")
    outcome = cli(f"{AUDIT} --input in.tsv --out out --filtered out/clean.tsv")
    assert "50.0%" in next(line for line in outcome.err.split("\n") if line.endswith(" not"))
    saved = json.loads(Path("out/audit.json").read_bytes())
    assert [cue["rate"] for cue in saved["cues"]] == pytest.approx(pd.read_csv("out/cues.csv").rate)
    assert saved["filtered"] == {"path": "out/clean.tsv", "kept": 4, "removed": 5}
    page = Path("out/report.html").read_text("utf-8")
    assert "Cues of the translation (de)" in page and "<i>Doch" not in page


@pytest.mark.parametrize(
    ("name", "form", "encoding"),
    [
        ("in.tsv", tsv, "utf-8"),
        ("in.txt", from_excel, "utf-8-sig"),
        ("in.tsv", from_excel, "cp1252"),
        ("in.csv", as_csv, "utf-8"),
        ("in.jsonl", as_json, "utf-8"),
    ],
)
def test_the_kept_lines_are_the_inputs_byte_for_byte(tmp_path, name, form, encoding):
    (table := tmp_path / name).write_bytes(form(PAIRS).encode(encoding))
    out = tmp_path / f"clean{table.suffix}"
    assert filtered(table, out) == (out, 4, 4)
    assert out.read_bytes() == form(KEPT).encode(encoding)
    assert len(trained_on(out)) == 4


def test_blank_lines_and_compression_shift_no_pair(tmp_path):
    text = f"\n{tsv(PAIRS[:2])}\n\n{tsv(PAIRS[2:])}".removesuffix("\n")
    (table := tmp_path / "in.tsv.gz").write_bytes(gzip.compress(text.encode()))
    filtered(table, out := tmp_path / "clean.tsv.gz")
    wanted = f"\n{tsv(KEPT[:1])}\n\n{tsv(KEPT[1:])}".removesuffix("\n")
    assert gzip.decompress(out.read_bytes()).decode() == wanted


@pytest.mark.parametrize("kind", ["utf-16", "old Mac", "csv", "two files", "stem", "po"])
def test_other_inputs_become_a_tsv_of_their_texts_as_they_were(cli, kind):
    for code, side in zip(["en", "de"], zip(*PAIRS, strict=True), strict=True):
        Path(f"in.{code}").write_text("\n".join(side), "utf-8")
    Path("wide.tsv").write_text(tsv(PAIRS), "utf-16")
    Path("mac.tsv").write_bytes(tsv(PAIRS).replace("\n", "\r").encode())
    Path("in.csv").write_text(as_csv(PAIRS), "utf-8")
    units = [("Not yet.", ""), *PAIRS]
    Path("in.po").write_text("".join(f'msgid "{a}"\nmsgstr "{b}"\n\n' for a, b in units), "utf-8")
    names = {"utf-16": "wide.tsv", "old Mac": "mac.tsv", "stem": "in"}
    flags = f"--input {names.get(kind, f'in.{kind}')}"
    flags = "--source in.en --translation in.de" if kind == "two files" else flags
    assert cli(f"{AUDIT} {flags} --filtered clean.tsv").status == 0
    # The reader of a bilingual file joins up spaces.
    wanted = tsv([("en", "de"), *KEPT]).replace("  ", " " if kind == "po" else "  ")
    assert Path("clean.tsv").read_text("utf-8") == wanted
    assert len(trained_on("clean.tsv")) == 4


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--input in.tsv --filtered ./in.tsv --overwrite", "is the input"),
        ("--input in.tsv --filtered link.tsv --overwrite", "is the input"),
        ("--input in --filtered in.de --overwrite", "is the input"),
        ("--source in.en --translation in.de --filtered in.en --overwrite", "is the input"),
        ("--input - --filtered in.tsv --overwrite", "is the input"),
        ("--input in.tsv --filtered in.de", "already exists"),
        ("--input in.tsv --filtered .", "name of a file"),
        ("--input in.tsv --filtered in.tsv/x.tsv", "can't write"),
        ("--input in.tsv --filtered clean.csv", "only as TSV"),
        ("--input in.tsv --filtered out/cues.csv --out out", "audit itself"),
        ("--input in.tsv --filtered clean.tsv --reference in.de", "one translation"),
        ("--source in.de --translation in.en --training", "swapped"),
    ],
)
def test_a_bad_request_changes_no_file(cli, monkeypatch, flags, message):
    Path("in.tsv").write_text(tsv(PAIRS), "utf-8")
    Path("link.tsv").symlink_to("in.tsv")
    for code, side in zip(["en", "de"], zip(*PAIRS * 3, strict=True), strict=True):
        Path(f"in.{code}").write_text("\n".join(side), "utf-8")
    before = {file: file.read_bytes() for file in Path().iterdir()}
    with Path("in.tsv").open() as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        outcome = cli(f"{AUDIT} {flags}")
    assert outcome.status == 2 and message in outcome.err
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


def test_a_training_corpus_may_slip_for_a_while():
    # Sentences from one template would fit their neighbours too, so each has a name of its own.
    draw = random.Random(0)
    names = ["".join(draw.choices("aeioubdklmnrst", k=7)).title() for _ in range(1000)]
    english, german = ["old", "big", "red", "new", "warm"], ["alte", "große", "rote", "neue"]
    sizes = [draw.randrange(1, 5) for _ in names]
    sources, targets = (
        [
            f"{start} {' '.join(draw.sample(words, size))} {name} {number * 7919}."
            for number, (name, size) in enumerate(zip(names, sizes, strict=True))
        ]
        for start, words in [("It is the", english), ("Es ist das", german)]
    )
    targets[500:530] = [*targets[501:530], targets[500]]
    with pytest.raises(NegprobeError, match="out of step"):
        negprobe.audit(sources, targets, pair="en-de", judge="rules")
    result = negprobe.audit(sources, targets, pair="en-de", judge="rules", training=True)
    assert "out of step" in result.warnings[0]
    assert result.cues.empty and "Error rate" in repr(result)


def test_the_cost_of_the_model_judge_is_told_and_not_kept():
    with recording_warnings() as kept, pytest.warns(NegprobeWarning) as told:
        _tell_of_cost(2_000, all_lines=False)
        _tell_of_cost(200_000, all_lines=True)
    assert not kept and len(told) == 1
    assert "about 13 hours for 200,000 lines" in str(told[0].message)
