import pytest
from hypothesis import given
from hypothesis import strategies as st

from negprobe import NegprobeError, NegprobeWarning
from negprobe.languages import Pair
from negprobe.reading.parallel import parallel_text

PAIRS = [('"No," he said.', "「いや」と彼は言った。"), ("It is not on top.", "上にはない。")]


def read(table=None, sides=(None, None), pair="en-ja", **options):
    return list(parallel_text(table, sides, Pair.parse(pair), **options))


@pytest.fixture
def write(tmp_path):
    def file(text, name="pairs.tsv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return file


@pytest.mark.parametrize(
    ("head", "line"),
    [
        ("", "{en}\t{ja}\n"),
        ("", "{ja}\t{en}\r\n\r\n"),
        ("", "{en}\t{ja}\t\r"),
        ("", "example.org\t0.73\t{en}\t{ja}\n"),
        ("", "example.org\texample.jp\t0.5\t{en}\t{ja}\n"),
        ("", "{en}\t{ja}\tCC-BY 2.0 (France)\n"),
        ("\ufeffEnglish\tJapanese\n", "{en}\t{ja}\n"),
        ("My corpus\t\nMade in\t2026\nen\tja\n", "{en}\t{ja}\n"),
        ("My corpus\nid\tJA\ten\n", "7\t{ja}\t{en}\n"),
    ],
)
def test_each_layout_gives_the_same_pairs_in_either_direction(write, head, line):
    file = write(head + "".join(line.format(en=en, ja=ja) for en, ja in PAIRS))
    assert read(file) == PAIRS
    assert read(file, pair="ja-en") == [(ja, en) for en, ja in PAIRS]


@pytest.mark.filterwarnings("ignore:.*is not UTF-8")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
@pytest.mark.parametrize("copies", [1, 16_000])
def test_a_file_of_any_size_is_read_in_its_encoding(write, encoding, copies):
    text = "".join(f"{en}\t{ja}\r\n" for en, ja in PAIRS) * copies
    assert read(write(text, encoding=encoding)) == PAIRS * copies


def test_languages_of_one_script_go_by_header_or_columns(write):
    assert read(write("de\ten\nNein.\tNo.\n"), pair="en-de") == [("No.", "Nein.")]
    assert read(write("deu\ten-US\nNein.\tNo.\n"), pair="en-de") == [("No.", "Nein.")]
    assert read(write("Das nicht.\tNot that.\n" * 20), pair="en-de")[0][0] == "Not that."
    three = write("source\ttranslation\tref\nNo.\tJa.\tNein.\n")
    assert read(three, pair="en-de", columns="1,3") == [("No.", "Nein.")]
    with pytest.raises(NegprobeError, match="give --columns"):
        read(three, pair="en-de")
    file = write("1\tNein.\tNo.\n")
    assert read(file, pair="en-de", columns="3,2") == [("No.", "Nein.")]
    with pytest.raises(NegprobeError, match="give --columns"):
        read(file, pair="en-de")
    with pytest.raises(NegprobeError, match="from 1 to 3"):
        read(file, pair="en-de", columns="3,4")


def test_two_files_stay_aligned_and_may_be_named_by_their_stem(write):
    source = write("One\u2028two\rthree.\n\nNo.\n\n", "UN.en-ja.en")
    target = write("いち。\nに。\nいいえ。", "UN.en-ja.ja")
    for arguments in [{"sides": [source, target]}, {"table": source.with_suffix("")}]:
        with pytest.warns(NegprobeWarning, match="1 of 3 pairs have a blank side"):
            assert read(**arguments) == [("One two three.", "いち。"), ("No.", "いいえ。")]
    with pytest.raises(NegprobeError, match="are not en-ja"):
        read(sides=[target, source])
    with pytest.raises(NegprobeError, match="end at lines 3 and 2"):
        read(sides=[source, write("いち。\nいいえ。\n\n", "short.ja")])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("No.\tいいえ。\nNo.\tいいえ。\nYes.\tはい。\tmore\n", "line 3"),
        ("Only one side.\n", "line 1"),
        ("a" * 1_000_001, "over the limit"),
        ("\0\1\2\3", "not plain text"),
    ],
    ids=range(5),
)
def test_a_malformed_table_is_refused(write, text, cause):
    with pytest.raises(NegprobeError, match=cause):
        read(write(text))


@given(st.lists(st.tuples(*[st.text('ab ",;\u2028\x0c').map("x{}y".format)] * 2), min_size=1))
def test_quotes_and_odd_separators_lose_no_pair(tmp_path_factory, rows):
    file = tmp_path_factory.getbasetemp() / "property.tsv"
    file.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
    assert read(file, pair="en-de") == [tuple(" ".join(c.split()) for c in row) for row in rows]


def test_the_encoding_describes_only_the_side_that_is_not_utf8(write):
    sides = [write("Not a café.\n", "a.en"), write("カフェではない。\n", "a.ja", "euc-jp")]
    assert read(sides=sides, encoding="euc-jp") == [("Not a café.", "カフェではない。")]


def test_sides_of_one_script_are_told_apart_without_english(write):
    german, french = "Das ist nicht gut.", "Ce n'est pas bon."
    assert read(write(f"{french}\t{german}\n"), pair="de-fr") == [(german, french)]
    with pytest.raises(NegprobeError, match="are not de-fr"):
        read(sides=[write(french, "a"), write(german, "b")], pair="de-fr")
