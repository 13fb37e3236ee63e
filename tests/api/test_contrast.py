"""Contrastive evaluation. Every sentence and score here is model-written."""

import csv
import gzip
import io
import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import negprobe
from negprobe import NegprobeError, NegprobeWarning
from negprobe.analysis.intervals import clustered_interval
from negprobe.languages import Pair
from negprobe.protocols import Likelihood, ModelInfo
from negprobe.reading.contrastive import read_suite
from negprobe.translators.catalogue import builtin_models
from negprobe.translators.options import ModelOptions
from negprobe.translators.scoring import spelt_for_model

pytestmark = pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")

EN_ZH = Pair("en", "zh")
TEA = ("I do not like tea.", "我不喜欢茶。", "我喜欢茶。")
HOME = ("He is at home.", "他在家。", "他不在家。", "他没在家。")


class Scorer:
    """Scores by look-up, with a token for each character. Other translations are too long."""

    info = ModelInfo("table")

    def __init__(self, table):
        self.table = table

    def translate(self, sentences):
        raise AssertionError("nothing is translated")

    def score(self, sources, targets):
        return [Likelihood(self.table[t], len(t)) if t in self.table else None for t in targets]


def write(path, *lines):
    path.parent.mkdir(exist_ok=True, parents=True)
    rows = (line if isinstance(line, str) else "\t".join(line) for line in lines)
    path.write_text("".join(f"{row}\n" for row in rows), "utf-8")
    return path


def read(sets):
    return [(one.category, one.source, *one.targets) for one in read_suite(sets, EN_ZH, None).sets]


@pytest.fixture
def tang(tmp_path):
    folder = tmp_path / "tang"
    for kind, sets, scores in [
        ("add", [HOME, HOME], ["1.0", "2.0", "3.0", "2.0", "3.0", "1.0"]),
        ("del", [TEA, TEA], ["1.0", "2.0", "2.5", "2.5"]),
    ]:
        write(folder / f"list.group.{kind}", *(str(len(one) - 1) for one in sets))
        write(folder / f"neg.{kind}.en", *(one[0] for one in sets for _ in one[1:]))
        write(folder / f"neg.{kind}.zh", *(target for one in sets for target in one[1:]))
        write(folder / f"score.{kind}", *((score, "我 喜@@ 欢 <unk>") for score in scores))
    return folder


@pytest.fixture
def lingeval(tmp_path):
    for category in ["b_del.human", "a_del.human"]:
        for name, text in zip(["src.en", "tgt.correct.zh", "tgt.incorrect.zh"], TEA, strict=True):
            write(tmp_path / "lingeval" / category / name, text)
    return tmp_path / "lingeval"


def test_a_real_models_scores_equal_the_loss_of_transformers():
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    folder = builtin_models()["en-zh"]
    tokenizer = AutoTokenizer.from_pretrained(folder)
    network = AutoModelForSeq2SeqLM.from_pretrained(folder).eval()
    losses = [
        network(**tokenizer(TEA[0], text_target=target, return_tensors="pt")).loss.item()
        for target in TEA[1:]
    ]
    unknown, long = ("It is red.", "它是☃。", "它是☄。"), (TEA[0], TEA[1], TEA[2] * 300)
    result = negprobe.contrast([TEA, HOME, unknown, long], pair="en-zh", model="builtin")
    first = result.sets.iloc[0]
    assert [-first.correct_score, -first.wrong_score] == pytest.approx(losses, abs=1e-3)
    assert result.sets.passed.tolist() == [True, True, False, pd.NA]
    assert result.accuracy.loc[0, ["n", "passed", "ties", "skipped"]].tolist() == [3, 2, 1, 1]
    assert result.skipped == {"too_long": 1}
    assert "model:builtin-en-zh" in result.signature
    assert "beam" not in result.signature


def test_length_normalisation_and_the_raw_sum_can_disagree():
    model = Scorer({TEA[1]: -6.0, TEA[2]: -5.5})
    for normalise, passed in [(None, True), ("none", False)]:
        result = negprobe.contrast([TEA], pair="en-zh", model=model, normalise=normalise)
        assert result.sets.passed.tolist() == [passed]
        assert f"normalise:{normalise or 'length'}" in result.signature


def test_the_correct_translation_must_beat_every_wrong_one():
    model = Scorer({HOME[1]: -4.0, HOME[2]: -9.0, HOME[3]: -1.0})
    sets = negprobe.contrast([HOME], pair="en-zh", model=model).sets
    assert sets.loc[0, ["passed", "wrong"]].tolist() == [False, HOME[3]]


def test_sets_that_cannot_be_judged_are_in_no_accuracy():
    with pytest.warns(NegprobeWarning, match="2 of 2 sets are in no accuracy"):
        result = negprobe.contrast([TEA, (*HOME, HOME[1])], pair="en-zh", model=Scorer({}))
    assert result.skipped == {"too_long": 1, "identical": 1}
    assert result.accuracy.accuracy.isna().all()
    assert "nan" not in repr(result)


def test_a_score_that_is_no_number_is_refused():
    with pytest.raises(NegprobeError, match="not finite"):
        negprobe.contrast([TEA], pair="en-zh", model=Scorer({TEA[1]: float("nan")}))


def test_progress_moves_and_a_limit_draws_by_its_seed():
    sets = [(f"I do not have {i} cats.", f"我没有{i}只猫。", f"我有{i}只猫。") for i in range(400)]
    model = Scorer({text: -1.0 for one in sets for text in one[1:]})
    seen = []
    negprobe.contrast(sets, pair="en-zh", model=model, progress=lambda *call: seen.append(call))
    assert len({done for _, done, _ in seen}) > 3
    assert seen[-1][1] == seen[-1][2]
    first, again, other = (
        negprobe.contrast(sets, pair="en-zh", model=model, limit=9, seed=seed).sets.set_id.tolist()
        for seed in [1, 1, 2]
    )
    assert first == again != other
    assert len(first) == 9


def test_ties_pass_in_tangs_score_files_only(tang, tmp_path):
    def passed(**keywords):
        return negprobe.contrast(tang, **keywords).sets.passed.tolist()

    own = write(tmp_path / "own", *["1", "2", "3", "2", "3", "1", "1", "2", "2.5", "2.5"], "")
    assert passed(scores=tang) == [True, False, True, True]
    assert passed(scores=tang, ties="fail") == [True, False, True, False]
    assert passed(scores=own, better="lower") == [True, False, True, False]
    with pytest.warns(NegprobeWarning, match="check that higher is better"):
        assert not any(passed(scores=own, better="higher"))


def test_drawn_sets_keep_their_stored_scores(tang):
    whole = negprobe.contrast(tang, scores=tang).sets.set_index("set_id")
    drawn = negprobe.contrast(tang, scores=tang, limit=2, seed=5).sets.set_index("set_id")
    pd.testing.assert_frame_equal(drawn, whole.loc[drawn.index])


def test_the_interval_takes_the_source_sentence_as_its_unit(tang):
    total = negprobe.contrast(tang, scores=tang).accuracy.iloc[-1]
    assert (total.category, total.n, total.accuracy) == ("all", 4, 0.75)
    assert (total.low, total.high) == clustered_interval([1, 2], [2, 2])


def test_published_folders_are_read_whole_or_by_category(tang, lingeval):
    assert read(tang) == [("insertion", *HOME)] * 2 + [("deletion", *TEA)] * 2
    assert read(tang / "neg.del.zh") == [("deletion", *TEA)] * 2
    assert read(lingeval) == [("a_del.human", *TEA), ("b_del.human", *TEA)]
    for part in ["b_del.human", "b_del.human/src.en"]:
        assert read(lingeval / part) == [("b_del.human", *TEA)]


@pytest.mark.parametrize(
    ("file", "lines", "message"),
    [
        ("list.group.add", ["3", "2"], "doesn't add up"),
        ("list.group.del", ["1", "3"], "line 1: a set needs"),
        ("neg.del.en", [TEA[0], HOME[0]] * 2, "differ in source"),
        ("neg.del.zh", TEA[1:], "has 2 lines"),
        ("score.del", ["1", "2", "3"], "3 scores but the sets have 4"),
        ("score.del", ["1", "", "2", "3"], "line 2: '' is not a score"),
        ("score.del", ["1", "2,5", "2", "3"], "line 2: '2,5' is not a score"),
        ("score.del", ["1", "-inf", "2", "3"], "line 2"),
        ("score.del", ["-1", "-2", "-2", "-3"], "--better"),
    ],
)
def test_files_that_do_not_line_up_are_refused(tang, file, lines, message):
    write(tang / file, *lines)
    with pytest.raises(NegprobeError, match=message):
        negprobe.contrast(tang, scores=tang)


def test_a_category_that_lacks_a_file_is_not_left_out(tang, lingeval):
    for folder, file in [(tang, "list.group.del"), (lingeval, "b_del.human/tgt.correct.zh")]:
        (folder / file).unlink()
        with pytest.raises(NegprobeError, match=file):
            read(folder)


def test_a_category_needs_no_header_when_it_ends_each_row(tmp_path):
    file = write(tmp_path / "sets.tsv", (*TEA, "deletion"), (*HOME, "插入"))
    assert read(file) == [("deletion", *TEA), ("插入", *HOME)]


def test_a_header_orders_the_columns_and_unknown_ones_are_named(tmp_path):
    header = ("ID", "Type", "Wrong 1", "Reference", "src")
    file = write(tmp_path / "sets.tsv", "My sets", "", header, ("7", "del", *TEA[::-1]))
    with pytest.warns(NegprobeWarning, match="not read: 'ID'"):
        assert read(file) == [("del", *TEA)]


SAVERS = {
    "sets.csv": lambda frame, file: frame.to_csv(file),
    "semicolons.csv": lambda frame, file: frame.to_csv(file, sep=";", index=False),
    "legacy.csv": lambda frame, file: frame.to_csv(file, index=False, encoding="gb18030"),
    "neg.add.csv": lambda frame, file: frame.to_csv(file, index=False),
    "sets.tsv.xz": lambda frame, file: frame.to_csv(file, sep="\t", index=False),
    "sets.xlsx": lambda frame, file: frame.to_excel(file, index=False),
    "sets.parquet": lambda frame, file: frame.to_parquet(file),
    "sets.jsonl.gz": lambda frame, file: frame.to_json(file, orient="records", lines=True),
}


@pytest.mark.parametrize("name", SAVERS)
def test_sets_are_read_from_any_kind_of_table(tmp_path, name):
    names = ["category", "source", "correct", "wrong1", "wrong2"]
    rows = [("del", "No, I do not like tea.", *TEA[1:]), ("add", *HOME)]
    frame = pd.DataFrame([(*rows[0], None), rows[1]], columns=names)
    SAVERS[name](frame, tmp_path / name)
    assert read(tmp_path / name) == rows


@pytest.mark.parametrize("name", ["sets.csv", "sets.xlsx"])
@pytest.mark.parametrize("header", [("source", "correct", "wrong"), ("Src 1", "Good", "Bad")])
def test_a_title_may_stand_above_the_header(tmp_path, name, header):
    frame = pd.DataFrame([("Our sets, checked.", "", ""), ("", "", ""), header, TEA, HOME[:3]])
    save = frame.to_csv if name.endswith("csv") else frame.to_excel
    save(tmp_path / name, index=False, header=False)
    assert read(tmp_path / name) == [("all", *TEA), ("all", *HOME[:3])]


def test_compressed_csv_is_read_from_standard_input(monkeypatch):
    text = f"source,correct,wrong\n{','.join(TEA)}\n"
    piped = io.BufferedReader(io.BytesIO(gzip.compress(text.encode())))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(piped))
    assert read("-") == [("all", *TEA)]


def test_a_field_that_first_appears_far_down_is_read(tmp_path):
    names = ["source", "correct", "wrong", "wrong2"]
    records = [json.dumps(dict(zip(names, row, strict=False))) for row in [*[TEA] * 5001, HOME]]
    assert read(write(tmp_path / "sets.jsonl", *records))[-1] == ("all", *HOME)


def test_the_numbers_of_a_dataframes_columns_are_no_set():
    assert read(pd.DataFrame([(*TEA, None), HOME])) == [("all", *TEA), ("all", *HOME)]


def test_a_dataframe_may_have_missing_cells():
    frame = pd.DataFrame([(*TEA, None), HOME], columns=["source", "correct", "wrong1", "wrong2"])
    assert read(frame) == [("all", *TEA), ("all", *HOME)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([TEA[:2]], "fewer than 3 columns"),
        ([TEA, TEA[:2]], "row 2: a set needs"),
        ([TEA, ("", *TEA[1:])], "row 2: a set needs"),
        ([(*TEA, "0.93")], "column 4 .* has no name"),
        ([(*TEA, "checked"), TEA], "column 4 .* has no name"),
        ([("deletion", *TEA)], "give the columns a header"),
        ([("1", *TEA[:2])], "three columns of sentences"),
        ([(*TEA[:2], "删除")], "three columns of sentences"),
        ([TEA[::-1]], "is not en-zh"),
        ([("English", "A", "B"), TEA, HOME], "no known header"),
        ([("source", "correct", "other"), TEA], "one or more wrong"),
        ([("source", "correct", "wrong")], "has no sets"),
        ([TEA, ("source", "correct", "wrong"), TEA], "row 2: a header among"),
        ([(*TEA, "all"), (*TEA, "some")], "names the total"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(tmp_path, rows, message):
    with pytest.raises(NegprobeError, match=message):
        read(write(tmp_path / "sets.tsv", *rows))


@st.composite
def drawn_sets(draw):
    source = draw(st.text("ab'\",;", max_size=5))
    stem = "我" + draw(st.text('你他茶"，', min_size=3, max_size=8))
    cues = draw(st.lists(st.sampled_from("不没未"), min_size=1, max_size=3))
    category = draw(st.sampled_from(["del", "affix del", "7b"]))
    return category, f"It is {source}.", f"{stem}。", *(f"{cue}{stem}。" for cue in cues)


@settings(max_examples=40)
@given(
    sets=st.lists(drawn_sets(), min_size=1, max_size=5),
    has_header=st.booleans(),
    has_category=st.booleans(),
    by_spreadsheet=st.booleans(),
    newline=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_sets_come_back_however_they_were_saved(
    tmp_path_factory, sets, has_header, has_category, by_spreadsheet, newline, encoding
):
    start = 0 if has_category else 1
    if has_header:
        rows = [one[start:] for one in [("category", "source", "correct", "wrong"), *sets]]
    else:
        rows = [(*one[1:], *one[start:1]) for one in sets]
    text = io.StringIO()
    if by_spreadsheet:
        padded = ([*row, *[""] * (6 - len(row))] for row in rows)
        csv.writer(text, delimiter="\t", lineterminator=newline).writerows(padded)
    else:
        text.writelines("\t".join(row) + newline for row in rows)
    file = tmp_path_factory.getbasetemp() / "drawn.tsv"
    file.write_bytes(text.getvalue().encode(encoding))
    assert read(file) == [one if has_category else ("all", *one[1:]) for one in sets]


def test_tokens_are_joined_up_unless_the_model_takes_words():
    tokens = ("I don &apos;t like te@@ a .", "我 不 喜@@ 欢 茶 。", "我 喜@@ 欢 茶 。")

    def spelt(row, **options):
        sets = read_suite([row], EN_ZH, None).sets
        (one,), sides = spelt_for_model(sets, EN_ZH, ModelOptions(**options))
        return one.source, *one.targets, sides

    with pytest.warns(NegprobeWarning, match="tokenized"):
        assert spelt(tokens) == ("I don't like tea.", *TEA[1:], "source,target")
    assert spelt(tokens, preprocess="words") == (*tokens, None)
    assert spelt(tokens, keep_tokens=True) == (*tokens, None)
    assert spelt(tokens, preprocess="bpe:codes")[:2] == (
        "I don &apos;t like tea .",
        "我 不 喜欢 茶 。",
    )
    pieces = ("▁I ▁do ▁not ▁like ▁te a .", "▁ 我 不 喜欢 茶 。", "▁我 喜欢 茶 。")
    assert spelt(pieces) == (*TEA, "source,target")
    mixed = spelt(tokens, preprocess="words", target_preprocess="chars")
    assert mixed == (tokens[0], *TEA[1:], "target")
    assert spelt(("I don’t like tea.", *TEA[1:])) == ("I don't like tea.", *TEA[1:], None)


def test_users_text_stays_text_in_a_notebook():
    model = Scorer({TEA[1]: -1.0, TEA[2]: -2.0})
    model.info = ModelInfo("<i>model</i>")
    html = negprobe.contrast([(*TEA, "<b>del</b>")], pair="en-zh", model=model)._repr_html_()
    assert "&lt;b&gt;del" in html
    assert "<b>" not in html
    assert "<i>" not in html


def test_the_command_prints_a_table_or_json(cli, tang):
    table = cli("contrast --input tang --scores tang")
    assert table.status == 0
    assert table.out.split("\n")[1].split()[:3] == ["insertion", "2", "50.00%"]
    record = json.loads(cli("contrast --input tang --scores tang --json").out)
    assert [row["accuracy"] for row in record["accuracy"]] == [0.5, 1.0, 0.75]
    assert record["signature"].endswith("|better:lower|ties:pass")
    assert record["signature"] in table.out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--input nowhere", "no file or folder"),
        ("--input .", "holds neither"),
        ("--input sets.tsv", "give --pair"),
        ("--input tang --pair zh-en", "are en-zh"),
        ("--input tang --command cat", "can't score"),
        ("--input tang --beam 2", "--beam has no effect"),
        ("--input tang --limit 0", "--limit"),
        ("--input tang --ties half", "fail, pass"),
        ("--input tang --better lower", "give --scores"),
        ("--input tang --scores tang --model builtin", "--model has no effect"),
        ("--input tang --scores tang --normalise none", "--normalise has no effect"),
        ("--input sets.tsv --pair en-zh --scores tang", "give a file"),
        ("--input sets.tsv --pair en-zh --scores scores", "--better lower"),
    ],
)
def test_a_mistake_exits_2_with_one_line(cli, tang, tmp_path, flags, message):
    write(tmp_path / "sets.tsv", TEA)
    write(tmp_path / "scores", "1", "2")
    outcome = cli(f"contrast {flags}")
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err
