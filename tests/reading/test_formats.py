"""Every format and layout gives the sentences of the clean file."""

import bz2
import csv
import gzip
import io
import json
import lzma
import sys
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import negprobe
from negprobe import NegprobeError, NegprobeWarning
from negprobe.languages import Pair
from negprobe.reading import limits, parquet, streams
from negprobe.reading.inputs import read_corpus
from negprobe.reading.limits import SentenceSpool
from negprobe.reading.parallel import parallel_text
from negprobe.reading.text import normalise, read_lines
from negprobe.translators.external import FileTranslator

EN = ["I don’t like it, sir.", "NA", '"No," she said; it is not on top.', "None of us came."]
JA = ["それは好きではない。", "なし", "「いや」と彼女は言った。", "誰も来なかった。"]
DE = ["Ich mag es nicht.", "NA", "Nein, sagte sie; es ist nicht oben.", "Wir sind nicht da."]
FRAME = pd.DataFrame({"nr": [1, 2, 3, 4], "left": JA, "right": EN})


def saved(frame, kind):
    file = io.BytesIO()
    if kind == "xlsx":
        frame.to_excel(file, index=False)
    elif kind == "parquet":
        frame.to_parquet(file)
    elif kind == "jsonl":
        frame.to_json(file, orient="records", lines=True)
    else:
        frame.to_csv(file, sep="\t" if kind == "tsv" else ";", index=False)
    return file.getvalue()


@pytest.fixture
def write(tmp_path):
    def file(name, data):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return tmp_path / name

    return file


def read(source, language="en", **options):
    return list(read_corpus(source, language, **options).sentences)


@pytest.mark.parametrize("kind", ["tsv", "csv", "jsonl", "parquet", "xlsx"])
@pytest.mark.parametrize("packing", [None, gzip, lzma, bz2])
def test_each_format_is_read_by_name_and_from_standard_input(write, monkeypatch, kind, packing):
    data = packing.compress(saved(FRAME, kind)) if packing else saved(FRAME, kind)
    suffix = {None: "", gzip: ".gz", lzma: ".xz", bz2: ".bz2"}[packing]
    file = write(f"a.{kind}{suffix}".upper(), data)
    assert read(file) == read(file, column="RIGHT") == EN
    assert read(file, "ja") == JA
    assert list(parallel_text(file, [], Pair("en", "ja"))) == [
        (normalise(en), ja) for en, ja in zip(EN, JA, strict=True)
    ]
    assert list(negprobe.audit(file, file, pair="en-ja", judge="rules").lines.translation) == JA
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert read(Path("-")) == EN


@pytest.mark.parametrize(
    ("head", "line"),
    [
        ("Text\n", "{en}"),
        ("My corpus\n\nsentence\n", "{en}"),
        ("", "{i}\t{en}"),
        ("", "{i}\teng\t{en}"),
        ("", "{ja}\t{en}"),
        ("", "{de}\t{en}"),
        ("", "{en}\t{ja}\tCC-BY 2.0 (France) Attribution: the site"),
        ("", "doc-{i}\thttp://example.org/a.html\t{en}"),
        ("\ttext\n", "{i}\t{en}"),
        ("No.\tStimulus\n", "{i}\t{en}"),
        ("source\ttarget\n", "{de}\t{en}"),
        ("text\tnotes\n", "{en}\tthis is the note"),
        ("Exported on Monday.\nMade in\t2026\nDeutsch\tEnglish\n", "{de}\t{en}"),
        ("en_id\ttext_en-US\tcomment\n", "a{i}\t{en}\tit is not checked"),
    ],
)
def test_the_text_column_is_found_where_only_one_can_be_meant(write, head, line):
    rows = enumerate(zip(EN, JA, DE, strict=True))
    body = "".join(line.format(i=i, en=en, ja=ja, de=de) + "\n" for i, (en, ja, de) in rows)
    assert read(write("a.tsv", head + body)) == EN


def test_a_sentence_is_never_taken_for_a_header(write):
    assert read(write("a.csv", "not me\nenglish\nno\n")) == ["not me", "english", "no"]
    assert read(write("a.txt", "Text\nNo.\n")) == ["Text", "No."]
    assert read(write("a.csv", "No, not I.\nText\nYes.\n")) == ["No, not I.", "Text", "Yes."]
    assert read(write("a.tsv", "No.\tいいえ。\nEnglish\t英語\n")) == ["No.", "English"]


def test_a_dataframe_and_hugging_faces_nesting(write):
    assert read(FRAME) == read(FRAME.right) == read(FRAME, column="right") == EN
    nested = pd.DataFrame({"translation": [{"de": DE[i], "en": EN[i]} for i in range(4)]})
    for kind in ["jsonl", "parquet"]:
        assert read(write(f"a.{kind}", saved(nested, kind))) == EN


def test_a_workbook_with_a_title_blank_rows_and_more_sheets(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read this first."])
    data = book.create_sheet("Data")
    for row in [["Survey"], [], ["ID", "Text"], [1, "Not I."], [], [2, "NA"], ["", ""]]:
        data.append(row)
    book.save(file := tmp_path / "a.xlsx")
    with pytest.warns(NegprobeWarning, match="only 'Data' was read"):
        assert read(file) == ["Not I.", "", "NA"]
    book.copy_worksheet(data)
    book.save(file)
    with pytest.raises(NegprobeError, match="several sheets"):
        read(file)


def test_the_layout_of_the_head_is_checked_on_the_rest(write):
    with pytest.raises(NegprobeError, match="line 6,001 has more cells"):
        read(write("a.tsv", "It is not.\n" * 6000 + "7\tIt is not.\n"))


def test_windows_1252_may_show_only_after_megabytes_of_ascii(write):
    file = write("a.txt", (b"a" * 999 + b"\n") * 3000 + EN[0].encode("cp1252"))
    with pytest.warns(NegprobeWarning, match="cp1252"):
        assert read(file)[-1] == EN[0]


def test_a_stray_carriage_return_splits_no_line(write):
    assert read(write("a.txt", "Not\rhere.\nNo.\r\n")) == ["Not\rhere.", "No."]


def test_translations_may_be_in_another_encoding_than_the_export(write):
    files = write("sent", "Café."), write("got", "いいえ".encode("utf-16"))
    translator = FileTranslator(*files, Pair("en", "ja"), None, None)
    assert translator.translate(["Café."])[0].text == "いいえ"


def test_a_long_line_is_skipped_and_counted(write):
    file = write("a.csv", f"id,text\n1,{'not ' * 100_000}\n2,I do not go.\n")
    assert negprobe.perturb(file, perturb="remove").attrs["counts"]["skipped"] == {"too_long": 1}


@pytest.mark.parametrize("kind", ["txt", "gz", "parquet", "xlsx"])
@pytest.mark.parametrize("letter", ["a", "あ"])
def test_a_line_over_the_limit_is_refused(write, kind, letter):
    line = letter * (limits.MAX_LINE_BYTES + 1)
    data = gzip.compress(line.encode()) if kind == "gz" else line
    if kind == "parquet":
        data = saved(pd.DataFrame({"text": [line]}), kind)
    if kind == "xlsx":
        small = zipfile.ZipFile(io.BytesIO(saved(pd.DataFrame({"text": ["LINE"]}), kind)))
        with zipfile.ZipFile(file := io.BytesIO(), "w") as large:
            for name in small.namelist():
                large.writestr(name, small.read(name).replace(b"LINE", line.encode()))
        data = file.getvalue()
    with pytest.raises(NegprobeError, match="over the limit of 1,000,000 bytes"):
        read(write(f"a.{kind}", data))


def test_a_huge_row_group_is_refused_unread(write, monkeypatch):
    monkeypatch.setattr(parquet, "MAX_GROUP_BYTES", 10)
    with pytest.raises(NegprobeError, match="smaller row_group_size"):
        read(write("a.parquet", saved(FRAME, "parquet")))


CELL = st.text('ab ",;\t\né', max_size=6).map("x{}y.".format)


@given(st.lists(CELL, min_size=1, max_size=12), st.sampled_from(",;"))
def test_what_the_csv_module_writes_comes_back_across_blocks(tmp_path_factory, cells, delimiter):
    path = tmp_path_factory.getbasetemp() / "property.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("id", "text"), *enumerate(cells)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "BLOCK_ITEMS", 4)
        assert read(path, "de") == cells


@given(st.lists(st.text("aé語😀 ", max_size=9), max_size=30), st.sampled_from(["\n", "\r\n", "\r"]))
def test_lines_are_the_same_wherever_a_chunk_ends(tmp_path_factory, lines, end):
    lines = ["first", *lines, "last"]
    path = tmp_path_factory.getbasetemp() / "property.txt"
    path.write_bytes(end.join([*lines, ""]).encode("utf-16"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streams, "_CHUNK_BYTES", 7)
        assert read_lines(path, ["en"], "utf-16") == lines


@given(st.lists(st.text(), max_size=12), st.slices(12))
def test_a_spool_behaves_as_a_list(items, part):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "BLOCK_ITEMS", 5)
        spool = SentenceSpool(items)
    assert (len(spool), list(spool), spool[part]) == (len(items), items, items[part])
    assert [spool[-i] for i in range(len(items))] == [items[-i] for i in range(len(items))]


def test_detects_offsets_fit_the_text_that_it_prints(cli, write):
    write("a.txt", "Well , I don &apos;t go .\n")
    record = json.loads(cli("detect --lang en --input a.txt").out)
    assert record["text"] == "Well, I don't go."
    assert [record["text"][c["start"] : c["end"]] == c["text"] for c in record["cues"]] == [True]


@pytest.mark.parametrize(
    ("encoding", "other"),
    [("cp932", "私は行かない。"), ("gbk", "我今天不去。"), ("cp1252", "Ich weiß.")],
)
def test_a_parallel_table_is_read_in_the_encoding_of_its_other_side(write, encoding, other):
    with pytest.warns(NegprobeWarning, match="is not UTF-8"):
        assert read(write("a.csv", f"en,other\nI don’t go.,{other}\n".encode(encoding))) == [
            "I don’t go."
        ]
