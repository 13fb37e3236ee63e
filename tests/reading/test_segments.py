"""MT and localisation files give their segments. The sentences here are model-written."""

import gzip
import io
import json
import sys
from pathlib import Path

import pytest

import negprobe
from negprobe import NegprobeError, NegprobeWarning
from negprobe.languages import Pair
from negprobe.reading import formats
from negprobe.reading.inputs import read_corpus
from negprobe.reading.parallel import parallel_text

SAMPLES = Path(__file__).parents[1] / "fixtures" / "formats"
EN = ["I don't like cold tea.", "The shop is not open today.", "She reads every night."]
DE = ["Ich mag keinen kalten Tee.", "Der Laden ist heute geöffnet.", "Sie liest jeden Abend."]
BILINGUAL = ["memory.tmx", "strings.xlf", "de.po", "wmt.en-de.xml"]


@pytest.fixture
def write(tmp_path):
    def file(data, name="upload"):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return tmp_path / name

    return file


def read(source, language="en", **options):
    return list(read_corpus(source, language, **options).sentences)


def pairs(file, pair="en-de", **options):
    return list(parallel_text(file, [], Pair.parse(pair), **options))


def tmx(*units, prolog=""):
    body = "".join(
        "<tu><note>Do not use.</note>"
        + "".join(f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>' for tag, text in unit.items())
        + "</tu>"
        for unit in units
    )
    return f'{prolog}<tmx version="1.4"><header/><body>{body}</body></tmx>'


@pytest.mark.parametrize("name", [*BILINGUAL, "wmt-src.en.sgm", "film.en.srt"])
def test_a_file_is_told_by_its_name_or_its_content(write, monkeypatch, name):
    text = (SAMPLES / name).read_text("utf-8")
    assert read(SAMPLES / name) == EN
    assert read(write(text.replace("\n", "\r\n").encode("utf-16"), "a.txt")) == EN
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(text.encode()))))
    assert read(Path("-")) == EN


@pytest.mark.parametrize("name", BILINGUAL)
def test_a_bilingual_file_serves_whole_and_by_language(cli, name):
    file = SAMPLES / name
    assert read(file, "de") == DE
    assert pairs(file) == list(zip(EN, DE, strict=True))
    assert pairs(file, "de-en") == list(zip(DE, EN, strict=True))
    lines = map(json.loads, cli("audit --judge rules --pair en-de --input", file).out.splitlines())
    assert [line["verdict"] for line in lines] == ["kept", "dropped", "none"]
    with pytest.raises(NegprobeError, match="no single text called 'ja'"):
        read(file, "ja")


def test_sgml_is_not_escaped_and_may_hold_several_references(write):
    document = '<DOC docid="a" sysid="{}"><p>\n<seg id=1>{}</seg>\n<seg\xa0id=2></seg></p></DOC>\n'
    first = document.format("A", "R&D <b>is</b> not < 3 &amp; no <title> or <p>more<!-- not -->.")
    file = write(f"<refset>\n{first}{document.format('B', 'No.')}</refset>")
    with pytest.warns(NegprobeWarning, match="only the first"):
        assert read(file) == ["R&D is not < 3 & no <title> or more.", ""]


def test_wmt_xml_gives_audit_the_system_and_evaluate_the_reference(write):
    version = '<{0} {1}><p><seg id="1">{2}</seg></p></{0}>'.format
    text = "<dataset><collection><doc>{}</doc></collection></dataset>".format
    versions = version("src", 'lang="en"', EN[0])
    versions += version("ref", 'lang="de" translator="A"', DE[0])
    versions += version("ref", 'lang="de" translator="B"', "Kalten Tee mag ich nicht.")
    versions += version("hyp", 'language="de" system="Mine"', "Ich mag kalten Tee.")
    file = write(text(versions))
    assert pairs(file) == [(EN[0], DE[0])]
    result = negprobe.audit(table=file, reference=file, pair="en-de", judge="rules")
    assert list(result.lines.verdict) == ["dropped"] and result.quality.chrf[0] < 100
    write(text(versions + version("hyp", 'language="de" system="Yours"', DE[0])))
    with pytest.raises(NegprobeError, match="'Mine', 5 'Yours'"):
        negprobe.audit(table=file, pair="en-de", judge="rules")
    assert (
        negprobe.audit(table=file, columns="en,yours", pair="en-de", judge="rules").lines.verdict[0]
        == "kept"
    )


def test_tmx_loses_its_inline_codes_and_untranslated_units(write):
    marked = "I <bpt>&lt;b></bpt>do<ept>&lt;/b></ept>n't<ph>{1}</ph>like\n <hi>cold</hi> tea<ph/>."
    file = write(tmx({"EN-US": EN[1]}, {"de-DE": DE[0], "EN-US": marked}))
    assert read(file) == [EN[1], EN[0]]
    with pytest.warns(NegprobeWarning, match="1 of 2 segments are untranslated"):
        lines = negprobe.audit(table=file, pair="en-de", judge="rules").lines
        assert list(negprobe.audit(file, file, pair="en-de", judge="rules").lines.verdict) == [
            "kept"
        ]
    assert (list(lines.line), list(lines.source)) == ([2], [EN[0]])


XLIFF_1 = f"""<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file source-language="en-GB" target-language="de"><body>
<group translate="no"><trans-unit><source>No code</source><target>No</target></trans-unit></group>
<trans-unit><source>{EN[0]} {EN[1]}</source>
<seg-source><mrk mtype="seg" mid="1">I <g>don't</g> like<x/>cold tea.</mrk>
<mrk mtype="seg" mid="2">{EN[1]}</mrk></seg-source>
<target><mrk mtype="seg" mid="1">{DE[0]}</mrk><mrk mtype="seg" mid="2">{DE[1]}</mrk></target>
<alt-trans><target>Nie.</target></alt-trans><note>Not sure.</note></trans-unit>
<trans-unit><source>{EN[2]}</source><target state="new">{EN[2]}</target></trans-unit>
</body></file></xliff>"""
XLIFF_2 = f"""<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="de"><file>
<unit><notes><note>Not sure.</note></notes><originalData><data>no</data></originalData>
<segment><source>I <pc>don't</pc> like<!-- no --> cold tea.</source><target>{DE[0]}</target>
</segment><ignorable><source> </source></ignorable>
<segment><source><![CDATA[<b>{EN[1]}</b>]]></source><target>{DE[1]}</target></segment></unit>
<unit><segment><source>{EN[2]}</source></segment></unit></file></xliff>"""
PO = f"""msgctxt "not this"
msgid "I don't like\\n"
"<i>cold</i> tea."
msgid_plural "{EN[1]}"
msgstr[0] "{DE[0]}"
msgstr[1] "{DE[1]}"

#, fuzzy
msgid "{EN[2]}"
msgstr "Sie liest\u2028nie."

#~ msgid "Not used."
#~ msgstr "Unbenutzt."
"""


@pytest.mark.parametrize("text", [XLIFF_1, XLIFF_2, PO], ids=["xliff1", "xliff2", "po"])
def test_only_translated_segments_are_pairs(write, text):
    assert read(write(text)) == EN
    with pytest.warns(NegprobeWarning, match="1 of 3 pairs have a blank side"):
        assert pairs(write(text)) == [(EN[0], DE[0]), (EN[1], DE[1])]


def test_xml_may_be_one_long_line_in_the_encoding_that_it_declares(write):
    units = [{"en": f"Not {number}.", "ja": "ない。" * 30} for number in range(8_000)]
    text = tmx(*units, prolog='<?xml version="1.0" encoding="EUC-JP"?>')
    assert read(write(text.encode("euc-jp"))) == [unit["en"] for unit in units]
    assert set(read(write(text.encode("euc-jp")), "ja")) == {"ない。" * 30}


@pytest.mark.parametrize(
    "doctype",
    [
        '[<!ENTITY word SYSTEM "{text}">]',
        '[<!ENTITY % more SYSTEM "{definitions}"> %more;]',
        'SYSTEM "{definitions}"',
    ],
)
def test_an_external_entity_is_never_read(write, doctype):
    text, definitions = write("private", "a.txt"), write('<!ENTITY word "private">', "a.dtd")
    doctype = doctype.format(text=text.as_uri(), definitions=definitions.as_uri())
    with pytest.raises(NegprobeError, match="not valid XML") as refusal:
        read(write(tmx({"en": "It is &word;."}, prolog=f"<!DOCTYPE tmx {doctype}>")))
    assert "private" not in str(refusal.value)


def test_an_internal_entity_is_text_and_a_missing_dtd_is_no_fault(write):
    prolog = '<!DOCTYPE tmx SYSTEM "tmx14.dtd" [<!ENTITY word "not">]>'
    assert read(write(tmx({"en": "It is &word;."}, prolog=prolog))) == ["It is not."]


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_holds_strings_arrays_or_objects(write, indent):
    rows = list(zip(DE, EN, strict=True))
    assert read(write(json.dumps(EN, indent=indent))) == EN
    for records in [rows, [{"translation": {"de": de, "en": en}} for de, en in rows]]:
        file = write(json.dumps(records, indent=indent))
        assert (read(file), pairs(file, "de-en")) == (EN, rows)


def test_a_document_over_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(formats, "MAX_DOCUMENT_CHARACTERS", 50)
    with pytest.raises(NegprobeError, match="over the limit of 50 characters"):
        read(write(json.dumps(EN)))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a", "<!DOCTYPE html>\n<html><p>No.", "is HTML"),
        ("a", "<p>It is not.</p>\n<p>No.</p>\n", "is HTML"),
        ("a.html", "It is <b>not</b>.", "is HTML"),
        ("a", '<?xml version="1.0"?><a>No.</a>', "is XML"),
        ("a", "<resources>\n<string>No.</string>\n</resources>", "is XML"),
        ("a.txt", r"{\rtf1\ansi No.}", "is RTF"),
        ("a", "%PDF-1.7", "is PDF"),
        ("a", tmx({"en": "No."})[:-12], "not valid XML"),
        ("a", tmx(), "is empty"),
        ("a", '["No.", "Yes."', "not valid JSON"),
        ("a.po", "It is not.", "not valid PO"),
        ("a.srt", "It is not.", "has no subtitles"),
        ("a.sgm", "It is not.", "is empty"),
    ],
)
def test_other_markup_and_broken_files_are_refused_by_name(write, name, text, cause):
    with pytest.raises(NegprobeError, match=cause):
        read(write(text, name))


@pytest.mark.parametrize(
    "first", ["<b>No</b>", "<unk> is not here.", "[Music] No.", '["No"] he said.', "# No", "1"]
)
def test_text_with_odd_marks_stays_text(write, first):
    lines = [first, "It is <b>not</b> here."]
    assert read(write("\n".join(lines))) == lines


def test_audit_takes_a_table_whose_blank_cells_are_empty_translations(write):
    file = write(f"en\tde\n{EN[0]}\t{DE[0]}\n\n{EN[1]}\t\n", "a.tsv")
    with pytest.warns(NegprobeWarning, match="empty translation .* in 1 line$"):
        verdicts = negprobe.audit(table=file, pair="en-de", judge="rules").lines.verdict
    assert list(verdicts) == ["kept", "none", "dropped"]
    for wrong in [{}, {"source": EN}, {"source": EN, "translation": DE, "table": file}]:
        with pytest.raises(NegprobeError, match="or else --input"):
            negprobe.audit(pair="en-de", judge="rules", **wrong)
    with pytest.raises(NegprobeError, match="holds one language"):
        negprobe.audit(table=SAMPLES / "film.en.srt", pair="en-de", judge="rules")


@pytest.mark.parametrize(
    ("language", "charset", "text"), [("ja", "EUC-JP", "開けません"), ("zh", "BIG5", "無法開啟")]
)
def test_a_po_file_is_read_in_the_charset_that_it_declares(tmp_path, language, charset, text):
    header = f'"Language: {language}\\n"\n"Content-Type: text/plain; charset={charset}\\n"'
    catalogue = f'msgid ""\nmsgstr ""\n{header}\n\nmsgid "Cannot open"\nmsgstr "{text}"\n'
    (tmp_path / "a.po").write_bytes(catalogue.encode(charset))
    assert [found.text for found in negprobe.detect(tmp_path / "a.po", lang=language)] == [text]


@pytest.mark.parametrize(
    "segment", ["I don<ph>&amp;rsquo;</ph>t go.", 'I do<cp hex="000B"/>not go.']
)
def test_a_code_for_a_character_hides_no_cue(tmp_path, segment):
    unit = f'<tu><tuv xml:lang="en"><seg>{segment}</seg></tuv></tu>'
    (tmp_path / "a.tmx").write_text(f"<tmx><body>{unit}</body></tmx>")
    assert [found.negated for found in negprobe.detect(tmp_path / "a.tmx", lang="en")] == [True]
