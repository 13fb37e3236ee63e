import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from negprobe import NegprobeError, NegprobeWarning
from negprobe.reading.inputs import read_corpus
from negprobe.reading.text import read_lines

LINES = ["I don’t like the café.", "", "She isn’t here, is she?"]


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, data, language="en", **options):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return list(read_corpus(tmp_path / name, language, **options).sentences)

    return write_and_read


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_files_read_alike(read, encoding, end):
    assert read("a.txt", end.join([*LINES, ""]).encode(encoding)) == LINES


@pytest.mark.parametrize(
    ("language", "encoding", "text"),
    [("en", "cp1252", LINES[0]), ("ja", "cp932", "私は行かない。"), ("zh", "gbk", "我今天不去。")],
)
def test_a_windows_encoding_is_read_and_named(read, language, encoding, text):
    with pytest.warns(NegprobeWarning, match="is not UTF-8"):
        assert read("a.txt", text.encode(encoding), language) == [text]


def test_a_named_encoding_is_obeyed(read):
    assert read("a.txt", "行かない".encode("euc-jp"), "ja", encoding="EUC-JP") == ["行かない"]
    with pytest.raises(NegprobeError, match="not utf-8 text"):
        read("a.txt", LINES[0].encode("cp1252"), encoding="utf-8")


@pytest.mark.parametrize("named", ["cp1252", "cp932", "utf-16", "iso-2022-jp"])
@pytest.mark.parametrize("saved", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("text", ["I don’t like the café.", "I do not go.", "行かない。"])
def test_a_named_encoding_leaves_a_utf8_file_alone(read, named, saved, text):
    assert read("a.txt", text.encode(saved), encoding=named) == [text]


@pytest.mark.parametrize("encoding", ["iso-2022-jp", "utf-16-le", "utf-32"])
def test_a_named_encoding_is_obeyed_where_its_bytes_look_like_ascii(read, encoding):
    assert read("a.txt", "No. ない".encode(encoding), "ja", encoding=encoding) == ["No. ない"]


LINE = st.text(st.characters(codec="utf-8", exclude_characters="\r\n\0\ufeff"))


@given(lines=st.lists(LINE, max_size=5))
def test_utf8_is_never_misread_and_splits_at_line_ends_only(tmp_path_factory, lines):
    lines = ["a\u2028b\x85c\fd", *lines]
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_bytes("".join(line + "\n" for line in lines).encode())
    assert read_lines(path, ["en"]) == lines


@pytest.mark.parametrize(
    ("name", "data", "column"),
    [
        ("a.tsv", 'id\tText\n1\t"No, sir\n2\tNA\n', "text"),
        ("a.txt", '"No, sir\tいいえ\nNA\tなし\n', "1"),
        ("a.CSV", 'id,text\n1,"""No, sir"\n2,NA\n', "text"),
        ("a.csv", 'My corpus\nid;text\n1;"""No, sir"\n2;NA\n', "text"),
        ("a.jsonl", '{"id": "a", "text": "\\"No, sir"}\n{"text": "NA"}\n', "text"),
        ("a.jsonl", '{"id": 1, "text": "\\"No, sir"}\n{"text": "NA"}\n', None),
    ],
)
def test_the_text_column_of_a_table(read, name, data, column):
    assert read(name, data, column=column) == ['"No, sir', "NA"]


@pytest.mark.parametrize(
    ("name", "data", "column"),
    [
        ("a.csv", 'text\n"No, ""sir"""\nI came; I left.\n', "text"),
        ("a.csv", '1,"No, ""sir"""\n2,I came; I left.\n', "2"),
        ("a.csv", '1;No, "sir"\n2;"I came; I left."\n', "2"),
        ("a.tsv", 'id\ttext\n1\t"No, ""sir"""\n2\tI came; I left.\n', "text"),
        ("a.tsv", '"id"\t"text"\n1\t"No, ""sir"""\n2\t"I came; I left."\n', "text"),
    ],
)
def test_punctuation_and_quoting_never_cut_a_sentence(read, name, data, column):
    assert read(name, data, column=column) == ['No, "sir"', "I came; I left."]


def test_a_quoted_line_break_in_a_tsv_stays_in_its_cell_but_stray_quotes_join_no_lines(read):
    assert read("a.tsv", '1\t"Not\nhere"\n2\tNo\n', column="2") == ["Not\nhere", "No"]
    assert read("a.tsv", '1\t"Not\n2\there"\n', column="2") == ['"Not', 'here"']


def test_half_an_emoji_in_json_is_replaced(read):
    assert read("a.jsonl", '{"text": "Not \\ud83d"}') == ["Not ?"]


@pytest.mark.parametrize(
    ("name", "data", "column", "message"),
    [
        ("a.txt", " \n\n", None, "is empty"),
        ("a.txt", b"", None, "is empty"),
        ("a.xlsx", b"PK\x03\x04\x00\x00\xff\x00\x00\x00\x81", None, "damaged"),
        ("a.txt", b"\x7fELF\x02\x00\x00\xff\x81", None, "not plain text"),
        ("a.csv", "id\n1\n2\n", None, "only numbers"),
        ("a.gz", b"\x1f\x8b\x08\x00", None, "cut short"),
        ("a.csv", "No, I do not go.\nWell, he is not here.\n", None, "no header to show"),
        ("a.csv", "1,No, I do not go.\n2,He is not here.\n", None, "no header to show"),
        ("a.tsv", "id\ttext\n1\tI do\tnot.\n2\tNo.\n3\tNo.\n", None, "line 2 has more cells"),
        ("a.tsv", "a\tb\nIt is.\tIt is not.\n", None, "--column .* 1 'a', 2 'b'"),
        ("a.tsv", "en\tja\nNo.\tいいえ\n", "de", "no column 'de'"),
        ("a.csv", 'text\n"No\nYes\n', "text", "check its quotes"),
        ("a.csv", "id,text\n1,No, sir\n2,Yes\n", "text", "more cells than its header"),
        ("a.csv", "Title\nid,old,new\n1,It is.,It is not.\n", None, "several columns"),
        ("a.jsonl", '{"text": "No"}\nYes\n', "text", "line 2"),
    ],
)
def test_what_cannot_be_read_names_its_cause(read, name, data, column, message):
    with pytest.raises(NegprobeError, match=message):
        read(name, data, column=column)


def test_detect_loads_no_heavy_library_for_an_english_line():
    command = [sys.executable, "-X", "importtime", "-m", "negprobe", "detect", "--lang", "en"]
    result = subprocess.run(
        [*command, "--input", "-"], input="I do not go.", capture_output=True, text=True, check=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "negprobe.reading.inputs" in loaded
    assert not loaded & {"pandas", "numpy", "scipy", "torch", "sacrebleu", "lxml", "ftfy"}


def test_a_language_file_names_its_windows_encoding(tmp_path):
    (file := tmp_path / "ru.txt").write_text("Он не пришёл.\n", encoding="cp1251")
    with pytest.warns(NegprobeWarning, match="cp1251"):
        assert read_lines(file, ["ru"]) == ["Он не пришёл."]
