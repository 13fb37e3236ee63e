"""A user's language file or function as the detector. All sentences are model-written."""

import json
import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import negprobe
from negprobe.errors import NegprobeError
from negprobe.languages import NAMES, Pair, descriptions, language_named, written_in
from negprobe.plugins import load_detector, plugin_name
from negprobe.protocols import Cue, Detection
from negprobe.runs.fingerprints import plugin_hash
from negprobe.screening import Screen

MANUAL = Path(__file__).parents[2] / "docs" / "detectors" / "language-files.md"
POLISH = re.findall(r"```toml\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[0]
HEAD = 'language = "nl"\n'
RULE = "[[rule]]\ncues = 'niet'\nexample = 'Ik kom [niet].'\n"
TRANSLATIONS = {
    "Nobody came.": "Nikt nie przyszedł.",
    "Somebody came.": "Ktoś przyszedł.",
    "Do not smoke.": "Palenie zabronione.",
    "Smoke.": "Pal.",
    "He is not here.": "On jest tutaj.",
    "He is here.": "On jest tutaj.",
    "She does not sing.": "Она не поёт.",
    "She sings.": "Ona śpiewa.",
}


@pytest.fixture
def write(tmp_path):
    def written(text, name="language.toml"):
        (file := tmp_path / name).write_text(text, encoding="utf-8")
        return str(file)

    yield written
    for code in ["pl", "nl", "hi", "th", "es"]:
        descriptions.use(descriptions.built_in(code))


def says_nie(text):
    return "nie" in text.lower().split()


def test_the_manuals_file_serves_detect(write, cli):
    text = write("Nikt nigdy nie dzwonił.\nNie tylko on.\nTo niemożliwe.\n", "text.txt")
    outcome = cli("detect", "--lang", "pl", "--detector", write(POLISH), "--input", text)
    assert [json.loads(line)["count"] for line in outcome.out.splitlines()] == [1, 0, 1]


def test_the_manuals_file_serves_check(write, table_translator):
    sentences = list(TRANSLATIONS)
    rows = map("\t".join, zip(sentences[::2], sentences[1::2], strict=True))
    items = Path(write("\n".join(["negative\taffirmative", *rows]), "items.tsv"))
    model = table_translator(TRANSLATIONS)
    check = negprobe.check(
        items, pair="en-pl", model=model, detector=write(POLISH, "pl.toml"), judge="rules"
    )
    assert check.rows.outcome.tolist() == ["passed", "passed", "dropped", "unusable"]
    assert "detector:pl.toml" in check.signature


def test_the_manuals_file_serves_run(write, table_translator, tmp_path):
    model = table_translator(TRANSLATIONS | {"He is not here.": "Nie ma go tutaj."})
    options = {"pair": "en-pl", "perturb": "remove", "detector": Path(write(POLISH))}
    run = negprobe.run(["He is not here."], model=model, **options)
    assert run.rows.query("perturbation == 'remove'").polarity_changed.tolist() == [True]
    run.save(tmp_path / "run")
    assert (tmp_path / "run" / "report.html").exists()


@pytest.mark.parametrize("pair", ["en-pl", "pl-en"])
def test_the_manuals_file_serves_audit(write, pair):
    english = ["Nobody came.", "He did not refuse.", "She did not agree."]
    polish = ["Nikt nie przyszedł.", "On odmówił.", "Ona odmówiła."]
    texts = (english, polish) if pair == "en-pl" else (polish, english)
    audit = negprobe.audit(*texts, pair=pair, detector=write(POLISH), judge="rules")
    assert audit.lines.verdict.tolist() == [
        "kept",
        "dropped" if pair == "en-pl" else "added",
        "kept",
    ]


def test_an_audit_gives_the_file_to_the_side_that_lacks_a_detector(write):
    texts = ["Nikt nie przyszedł.", "On nie śpi."], ["Niemand ist gekommen.", "Er schläft."]
    audit = negprobe.audit(*texts, pair="pl-de", detector=write(POLISH), judge="rules")
    assert audit.lines.verdict.tolist() == ["kept", "dropped"]


def test_a_file_describes_its_language_until_another_detector_is_loaded(write):
    load_detector(write(POLISH), "pl")
    assert (NAMES["pl"], language_named("Polski")) == ("Polish", "pl")
    load_detector(says_nie, "pl")
    assert "pl" not in NAMES
    assert written_in(["Она не поёт."], "pl")


def test_the_script_is_taken_from_the_examples_and_vowel_signs_belong_to_words(write):
    file = write("language = 'hi'\n[[rule]]\ncues = 'नहीं|न'\nexample = 'वह [नहीं] आया।'")
    detector = load_detector(file, "hi")
    assert [detector.detect(text).count for text in ["मेरा नाम राम है।", "वह न आया।"]] == [0, 1]
    lines = [("He did not come.", text) for text in ["वह नहीं आया।", "Он не пришёл."]]
    assert Screen(Pair("en", "hi")).statuses(lines) == ["ok", "wrong_language"]


def test_a_language_without_spaces_is_matched_inside_runs_of_letters(write):
    file = write("language = 'th'\nspaces = false\n[[rule]]\ncues = 'ไม่'\nexample = 'ฉัน[ไม่]รู้'")
    assert load_detector(file, "th").detect("เขาไม่มา").cues == (Cue("ไม่", 3, 6, "clausal"),)
    assert Screen(Pair("en", "th")).statuses([("He is not coming.", "เขาไม่มา")]) == ["ok"]


def test_a_file_for_a_known_language_keeps_the_facts_that_it_leaves_out(write):
    file = write("language = 'es'\n[[rule]]\ncues = 'nanay'\nexample = '[Nanay].'")
    detector = load_detector(file, "es")
    assert (detector.language.name, detector.detect("No, nunca.").count) == ("Spanish", 0)


def test_the_hash_follows_the_content_and_not_the_place_or_line_endings(write):
    def hashed(*file):
        return plugin_hash(load_detector(write(*file), "nl"))

    first = hashed(HEAD + RULE)
    assert hashed("\ufeff" + (HEAD + RULE).replace("\n", "\r\n"), "other.toml") == first
    assert hashed(HEAD + RULE.replace("'niet'", "'niet|geen'")) != first
    assert hashed(HEAD + "lexical_negatives = 'verboden'\n" + RULE) != first


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "'language' is missing"),
        (HEAD, "'rule' is missing"),
        (
            "language = 'de'\n" + RULE,
            "describes the language 'de', but the text to read is in 'nl'",
        ),
        ("language = 'Dutch'\n" + RULE, "a code of two or three letters"),
        (HEAD + 'borders = "\\w"\n' + RULE, "not TOML"),
        (HEAD + 'borders = "\\bmaar"\n' + RULE, "borders: in double quotes"),
        (HEAD + "scirpt = 'Latin'\n" + RULE, "unknown key 'scirpt' (did you mean 'script'?)"),
        (HEAD + "script = 'Latn1'\n" + RULE, "unknown script 'Latn1'"),
        (HEAD + "spaces = 'yes'\n" + RULE, "'spaces' must be true or false"),
        (HEAD + "encoding = 'dutch'\n" + RULE, "unknown encoding"),
        (HEAD + "told_from = 'en xx'\n" + RULE, "told_from 'xx'"),
        (HEAD + "rule = ['niet']", "rule 1: it must be written [[rule]]"),
        (HEAD + RULE.replace("[[rule]]", "[rule]"), "'rule' must be written [[rule]]"),
        (HEAD + RULE + "strict_concord = true", "move it above the first table"),
        (HEAD + RULE + "kind = 'idom'", "rule 1: unknown kind 'idom' (did you mean 'idiom'?)"),
        (HEAD + RULE + "after = 'a)(b'", "rule 1: after: it is no regular expression"),
        (HEAD + RULE + "after = 5", "a pattern must be a text"),
        (HEAD + RULE + "after = '{verb}'", "unknown set 'verb'"),
        (HEAD + RULE + "[sets]\nverb = 'a{verb}'", "[sets] verb: unknown set"),
        (HEAD + RULE + "after = '(a)\\1'", "groups can't be named or referred to"),
        (HEAD + RULE + "count = 2", "its example counts 1, not 2"),
        (HEAD + RULE + "[wordings]\nrefus = 'weiger'", "(did you mean 'refuse'?)"),
        (HEAD + RULE + RULE, "rule 2: it finds nothing in its example"),
        (HEAD + RULE.replace("'niet'", "'niet|'"), "it matches an empty text"),
        (HEAD + RULE.replace("'niet'", "'niet geen'"), "it finds nothing in its example"),
        (HEAD + RULE.replace("[niet]", "niet"), "put the cue in [brackets]"),
        (HEAD + "[[rule]]\ncues = 'niet'", "rule 1: 'example' is missing"),
    ],
)
def test_a_mistake_in_a_file_is_one_line_that_says_where(write, text, message):
    with pytest.raises(NegprobeError, match=re.escape(message)) as error:
        load_detector(write(text), "nl")
        Screen(Pair("en", "nl")).statuses([("I am not coming.", "Ik kom niet.")])
    assert "\n" not in str(error.value)


def test_a_file_that_cannot_be_read_is_an_error(tmp_path):
    with pytest.raises(NegprobeError, match=r"nl\.toml: .*check the path"):
        load_detector(str(tmp_path / "nl.toml"), "nl")
    (tmp_path / "nl.toml").write_text(HEAD + RULE, encoding="utf-16")
    with pytest.raises(NegprobeError, match="not in UTF-8"):
        load_detector(str(tmp_path / "nl.toml"), "nl")


@pytest.mark.parametrize(
    ("answer", "count"),
    [(True, 1), (np.False_, 0), (2, 2), (np.int64(3), 3), (Detection((), 4), 4)],
)
def test_a_function_may_give_a_bool_a_count_or_a_detection(answer, count):
    [found] = negprobe.detect(["Nie wiem."], lang="pl", detector=lambda text: answer)
    assert (found.count, type(found.count)) == (count, int)


@pytest.mark.parametrize("answer", [None, "False", 0.3, -1, ["nie"]])
def test_any_other_answer_of_a_function_is_an_error(answer):
    with pytest.raises(NegprobeError, match="must give True or False, a count or a Detection"):
        negprobe.detect(["Nie wiem."], lang="pl", detector=lambda text: answer)


def test_a_function_is_found_by_name_and_hashed_by_its_code(write, tmp_path, monkeypatch):
    write("def negated(text):\n    return 'nie' in text.lower()\n", "polish_function.py")
    monkeypatch.syspath_prepend(tmp_path)
    found = negprobe.detect(["Nie wiem.", "Wiem."], lang="pl", detector="polish_function:negated")
    assert [detection.count for detection in found] == [1, 0]
    functions = [says_nie, lambda text: "nie" in text, lambda text: "bez" in text]
    functions += [partial(str.count, "nie"), partial(str.count, "bez")]
    assert len({plugin_hash(load_detector(function, "pl")) for function in functions}) == 5
    assert plugin_name(says_nie) == "says_nie"


def test_a_function_serves_check(write, table_translator):
    items = Path(write("negative\taffirmative\nNobody came.\tSomebody came.", "items.tsv"))
    model = table_translator(TRANSLATIONS)
    check = negprobe.check(items, pair="en-pl", model=model, detector=says_nie, judge="rules")
    assert check.rows.outcome.tolist() == ["passed"]
    assert "detector:says_nie" in check.signature
