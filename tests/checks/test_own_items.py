import gzip
import io
import sys

import pandas as pd
import pytest

from negprobe.checks.items import CheckItem
from negprobe.checks.own_items import own_items
from negprobe.errors import NegprobeError, NegprobeWarning
from negprobe.languages import Pair

pytestmark = pytest.mark.filterwarnings("error::negprobe.errors.NegprobeWarning")

ROWS = [
    ("The valve is not open.", "The valve is open."),
    ("Do not mix it, please.", "Mix it, please."),
]
FRAME = pd.DataFrame(ROWS, columns=["negative", "affirmative"])


def read(source, pair="en-ja", **options):
    defaults = {"column": None, "encoding": None, "split_sentences": False, "keep_tokens": False}
    return own_items(source, Pair.parse(pair), **defaults | options)


def table(*rows, columns=("negative", "affirmative", "phenomenon")):
    return pd.DataFrame(list(rows), columns=columns[: len(rows[0])])


def sides(items):
    return [(item.negative, item.affirmative) for item in items.items]


def counts(items):
    return {skipped.reason: skipped.count for skipped in items.skipped}


def pipe(monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


def test_every_line_gives_an_item_or_is_counted(tmp_path):
    lines = ["He didn’t pay.", "", "She likes tea.", "He didn't pay.", "no " * 300, "Hello."]
    lines += ["She does not like tea.", "Hi.", "Wow.", "Good grief."]
    (tmp_path / "in.txt").write_text("\n".join(lines), encoding="utf-8")
    items = read(tmp_path / "in.txt")
    assert items.items == [
        CheckItem(1, "He didn't pay.", "He paid.", ("contraction",)),
        CheckItem(3, "She does not like tea.", "She likes tea.", ("not",)),
    ]
    assert (items.name, items.read) == (str(tmp_path / "in.txt"), 10)
    assert counts(items) == {"no_plain_verb": 4, "duplicate": 2, "blank": 1, "too_long": 1}
    assert items.skipped[0].examples == [(6, "Hello."), (8, "Hi."), (9, "Wow.")]


def test_the_negations_that_stay_are_counted():
    both = read(["I didn't know that he did not pay."]).items
    assert [(item.affirmative, item.other_negations) for item in both] == [
        ("I knew that he did not pay.", 1),
        ("I didn't know that he paid.", 1),
    ]
    [item] = read(["If the link is unusual, do not open it."]).items
    assert (item.other_negations, item.optional_negations) == (0, 1)


def test_the_mark_of_a_list_is_no_part_of_the_sentence():
    lines = ["1. Do not touch it.", "• Remove the lid.", "(2) Open the box.", "1.5 mg is not safe."]
    affirmatives = ["Touch it.", "Remove the lid.", "Open the box.", "1.5 mg is safe."]
    assert [item.affirmative for item in read(lines).items] == affirmatives


def test_paragraphs_are_split_and_tokens_joined():
    items = read(["He did not pay. She never drives."], split_sentences=True)
    assert [item.affirmative for item in items.items] == ["He paid.", "She drives."]
    with pytest.warns(NegprobeWarning, match="tokenised"):
        assert sides(read(["He did n't pay ."])) == [("He didn't pay.", "He paid.")]


@pytest.mark.parametrize(
    ("lines", "pair", "message"),
    [
        (["Hello."], "en-ja", r"no item to check \(skipped: 1 no_plain_verb\); give more"),
        (["彼は来なかった。"], "en-ja", "should be in 'en'"),
        (ROWS, "en-ja", r"pass pandas.DataFrame\(rows"),
        (FRAME.to_dict("list"), "en-ja", r"pass pandas.DataFrame\(rows"),
        (FRAME.set_axis(["neg", "pos"], axis=1), "en-ja", "head two columns negative and"),
        (FRAME, "ja-en", "not in the script of 'ja'; check --pair"),
        (table(("Fuma.", "No fuma.")), "ca-en", "swap the two headers"),
        (["Er kommt nicht."], "de-en", "in en, ja, zh only; for 'de', give a table"),
    ],
)
def test_no_item_is_an_error(lines, pair, message):
    with pytest.raises(NegprobeError, match=message):
        read(lines, pair)


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("items.tsv", lambda frame, path: frame.to_csv(path, sep="\t", index=False)),
        ("items.csv", lambda frame, path: frame.to_csv(path)),
        ("items.txt", lambda frame, path: frame.to_csv(path, sep=";", encoding="utf-16")),
        ("items.csv.gz", lambda frame, path: frame.to_csv(path, index=False)),
        ("items.jsonl", lambda frame, path: frame.to_json(path, orient="records", lines=True)),
        ("items.json", lambda frame, path: frame.to_json(path, orient="records", indent=2)),
        ("items.parquet", lambda frame, path: frame.to_parquet(path)),
        ("items.xlsx", lambda frame, path: frame.to_excel(path, index=False)),
    ],
)
def test_a_table_is_known_by_its_header_in_every_format(name, write, piped, tmp_path, monkeypatch):
    path = tmp_path / name
    write(FRAME.set_axis(["Negated", "POSITIVE"], axis=1).iloc[:, ::-1], path)
    pipe(monkeypatch, path.read_bytes())
    items = read(type(path)("-") if piped else path)
    assert sides(items) == ROWS
    assert items.name == ("standard input" if piped else str(path))


def test_sentences_come_through_a_pipe_and_errors_name_it(tmp_path, monkeypatch):
    dash = type(tmp_path)("-")
    pipe(monkeypatch, gzip.compress(b"He did not pay.\n"))
    assert sides(read(dash)) == [("He did not pay.", "He paid.")]
    pipe(monkeypatch, b"negative\taffirmative\nHe did not pay.\t\n")
    with pytest.raises(NegprobeError, match=r"^standard input, row 2 has no affirmative"):
        read(dash)


def test_a_column_overrides_the_header():
    frame = table(("It is not red.", "She likes tea."))
    assert sides(read(frame, column="affirmative")) == [
        ("She does not like tea.", "She likes tea.")
    ]


def test_a_label_called_negative_makes_no_table_of_items(tmp_path):
    (tmp_path / "in.tsv").write_text("text\tlabel\nHe did not pay.\tnegative\nHi!\tpositive\n")
    assert sides(read(tmp_path / "in.tsv")) == [("He did not pay.", "He paid.")]


@pytest.mark.parametrize("name", ["items.csv", "items.txt"])
def test_a_table_with_stray_commas_is_not_read_as_sentences(name, tmp_path):
    (tmp_path / name).write_text("negative,affirmative\n" + "\n".join(map(",".join, ROWS)))
    with pytest.raises(NegprobeError, match="put quotes around each sentence"):
        read(tmp_path / name)


def test_a_table_with_another_delimiter_is_not_read_as_sentences(tmp_path):
    (tmp_path / "in.txt").write_text("negative|affirmative\nIt is not red.|It is red.\n")
    with pytest.raises(NegprobeError, match="separate the columns with tabs"):
        read(tmp_path / "in.txt")


def test_a_repeated_header_is_no_item(tmp_path):
    (tmp_path / "in.csv").write_text(FRAME.to_csv(index=False) * 2)
    assert sides(read(tmp_path / "in.csv")) == ROWS


def test_a_name_is_one_however_it_is_written():
    rows = [
        (*ROWS[0], "Drug dose; 2", "Law"),
        (*ROWS[1], ["drug_dose", "NOT"], "LAW"),
        ("It is not red.", "It is red.", 2.0, None),
    ]
    items = read(table(*rows, columns=["negative", "affirmative", "phenomenon", "domain"]))
    assert [(item.phenomena, item.domain) for item in items.items] == [
        (("Drug dose", "2"), "Law"),
        (("Drug dose", "not"), "Law"),
        (("2",), ""),
    ]


@pytest.mark.parametrize(
    ("row", "phenomena"),
    [
        (("Has he ever lied?", "Has he lied?", "Free NPI"), ("free-npi",)),
        (("Has he ever lied?", "Has he lied?", "questions"), ("questions", "free-npi")),
        (("Has he lied?", "Has he ever lied?", ""), ("free-npi",)),
    ],
)
def test_an_item_with_only_a_polarity_item_is_scored_as_one(row, phenomena):
    assert read(table(row)).items[0].phenomena == phenomena


def test_a_swapped_row_is_left_out_where_there_is_no_detector():
    rows = [("No fuma.", "Fuma."), ("Come pan.", "No come pan."), ("Sin sal.", "Con sal.")]
    with pytest.warns(NegprobeWarning, match="row 2: left out"):
        assert sides(read(table(*rows), "ca-en")) == rows[::2]


def test_longer_affirmatives_give_a_warning_where_there_is_no_detector():
    with pytest.warns(NegprobeWarning, match="headers aren't swapped"):
        read(table(("Se on punainen.", "Se ei ole punainen.")), "fi-en")


def test_phenomena_are_the_teams_or_are_sorted():
    rows = [
        ("You must not sign it.", "You must sign it.", "", "law"),
        ("Do not drive.", "Drive.", "Dosage, Prohibition", ""),
        ("Has he ever lied?", "Has he lied?", None, ""),
        ("He hardly slept.", "He slept.", "", ""),
        ("", "", "", ""),
        ("Do not drive.", "Drive.", "signs", ""),
    ]
    items = read(table(*rows, columns=["negative", "affirmative", "phenomenon", "domain"]))
    assert [(item.phenomena, item.domain) for item in items.items] == [
        (("not", "modal"), "law"),
        (("Dosage", "prohibition", "signs"), ""),
        (("free-npi",), ""),
        (("other",), ""),
    ]
    assert (items.read, counts(items)) == (6, {"blank": 1, "duplicate": 1})


def test_a_table_needs_neither_a_detector_nor_a_maker():
    rows = [("No fuma.", "Fuma.", ""), ("No sé si no fuma.", "No sé si fuma.", "two-negations")]
    items = read(table(*rows), "ca-en").items
    assert [(item.phenomena, item.other_negations) for item in items] == [
        (("other",), 0),
        (("two-negations",), 1),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("", "It is red."), "row 2 has no negative sentence"),
        (("It is red.", "it is red"), "row 2 has the same sentence on both sides"),
        (("It is red.", "It is not red."), "row 2 has the negation on its affirmative side"),
        (("He slept.", "He hardly slept."), "row 2 has the negation on its affirmative side"),
    ],
)
def test_a_faulty_row_is_named(row, message):
    with pytest.raises(NegprobeError, match=message):
        read(table(ROWS[0], row))


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (("Nobody said that it is not red.", "Somebody said that it is red.", ""), "not_one"),
        (("I do not like tea.", "I do not like coffee.", ""), "not_one"),
        (("He has not ever lied.", "He has lied.", "free-npi"), "not_one"),
        (("It is not red.", "It is red.", "two-negations"), "not_one"),
        (("I do not like tea.", "Buses run on Sundays.", ""), "unlike_sides"),
    ],
)
def test_a_row_that_is_not_one_negation_apart_is_left_out_with_a_warning(row, reason):
    with pytest.warns(NegprobeWarning, match="row 2: left out"):
        items = read(table((*ROWS[0], ""), row))
    assert sides(items) == ROWS[:1]
    assert items.skipped[0].reason.startswith(reason)


def test_the_team_is_trusted_where_the_detector_sees_no_cue():
    with pytest.warns(NegprobeWarning, match="row 1: checked as given"):
        assert len(read(table(("It is nt red.", "It is red."))).items) == 1
