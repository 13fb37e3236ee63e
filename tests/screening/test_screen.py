"""The sentences here are model-written."""

import json
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import negprobe
from negprobe.languages import Pair
from negprobe.screening import Screen

ASSETS = Path(negprobe.__file__).parent / "assets"
SAMPLE = (ASSETS / "sample" / "en.txt").read_text(encoding="utf-8").splitlines()
NEGATED = {
    "en": "We could not find a seat on the train.",
    "de": "Wir konnten im Zug keinen Sitzplatz finden.",
    "fr": "Nous n'avons pas pu trouver de place dans le train.",
    "ro": "Nu am putut găsi un loc în tren.",
    "ja": "電車で席を見つけられなかった。",
    "zh": "我们在火车上没找到座位。",
    "es": "No pudimos encontrar un asiento en el tren.",
    "ru": "Мы не смогли найти место в поезде.",
}
AFFIRMATIVE = {
    "en": "We found a seat on the train.",
    "de": "Wir fanden im Zug einen Sitzplatz.",
    "fr": "Nous avons trouvé une place dans le train.",
    "ro": "Am găsit un loc în tren.",
    "ja": "電車で席を見つけた。",
    "zh": "我们在火车上找到了座位。",
    "es": "Encontramos un asiento en el tren.",
    "ru": "Мы нашли место в поезде.",
}
PAIRS = ["en-de", "en-fr", "en-ro", "en-ja", "en-zh", "de-en", "ja-en", "zh-en"]


def statuses(pair, lines):
    return Screen(Pair.parse(pair)).statuses(lines)


def status(pair, source, translation):
    return statuses(pair, [(source, translation)])[0]


@pytest.mark.parametrize("pair", [*PAIRS, "en-ru"])
@pytest.mark.parametrize(
    "message",
    [
        "#VALUE!",
        "#N/A",
        "#DIV/0!",
        "#WERT!",
        "Error: rate limit exceeded",
        "[ERROR] request 81f3 failed",
        "HTTP 503",
        "429 Too Many Requests",
        "エラー：上限を超えました",
        '{"error": {"message": "busy"}}',
        "<!DOCTYPE html><html><body>Bad Gateway</body></html>",
        "Traceback (most recent call last):",
        "openai.RateLimitError: slow down",
        "None",
        "null",
        "nan",
        "0",
    ],
)
def test_a_message_is_marked_in_a_single_line(pair, message):
    assert status(pair, NEGATED[pair[:2]], message) == "wrong_language"


def test_a_message_is_marked_although_the_source_speaks_of_a_mistake():
    source = "I told you: it was not my mistake."
    assert status("en-de", source, "Error: rate limit exceeded") == "wrong_language"
    assert status("en-de", source, "Rate limit exceeded") == "wrong_language"


@pytest.mark.parametrize("sentences", [NEGATED, AFFIRMATIVE])
@pytest.mark.parametrize("pair", PAIRS)
def test_only_the_target_language_passes(pair, sentences):
    source, target = pair.split("-")
    found = {code: status(pair, sentences[source], text) for code, text in sentences.items()}
    assert found == {code: "ok" if code == target else "wrong_language" for code in sentences}


@pytest.mark.parametrize("pair", ["en-de", "en-fr", "en-ro", "en-ja", "en-zh", "en-fi"])
def test_copies_are_marked_in_any_word_order(pair):
    rng = random.Random(0)
    shuffled = [" ".join(rng.sample(text.split(), len(text.split()))) for text in SAMPLE]
    assert set(statuses(pair, [(text, text) for text in SAMPLE])) == {"wrong_language"}
    assert statuses(pair, [(text, text) for text in shuffled]).count("ok") <= 4


@pytest.mark.parametrize(
    ("pair", "source", "translation"),
    [
        ("en-de", "And everybody could not verify it.", "And everyone could not verify it."),
        ("en-de", "The staff can not be seen.", "The hotel is very quiet."),
        ("en-de", "DO NOT TOUCH", "DO NOT TOUCH"),
        ("en-ja", "Tom likes fish", "Tom likes fish"),
        ("en-ja", "I am not going.", "我不去"),
        ("en-ja", "He is a student.", "他是學生。"),
        ("en-ja", "He is not here.", "theめたは here家を that."),
        ("ja-zh", "東京都知事選挙延期。", "東京都知事選挙延期。"),
    ],
)
def test_near_copies_and_neighbouring_languages_are_marked(pair, source, translation):
    assert status(pair, source, translation) == "wrong_language"


@pytest.mark.parametrize(
    ("pair", "source", "translation"),
    [
        ("en-de", "No.", "Nein."),
        ("en-de", "NO!", "NEEEEEEEEEEEIN!"),
        ("en-de", "Hahahahaha!", "Ha ha ha ha ha ha!"),
        ("en-de", "Zero.", "Null"),
        ("en-de", "My bad", "Mein Fehler"),
        ("en-de", "Error: the file was not found", "Fehler: Die Datei wurde nicht gefunden"),
        ("en-de", "Manchester United", "Manchester United"),
        ("en-de", "Ludwig van der Rohe", "Ludwig van der Rohe"),
        ("en-de", "pip install numpy", "pip install numpy"),
        ("en-de", "Tom was in Boston.", "Tom war in Boston."),
        ("en-de", "I like Gone with the Wind.", "Ich mag Gone with the Wind."),
        ("en-de", "No, no, no, no!", "Nein, nein, nein, nein!"),
        ("en-de", "It costs 1,000,000,000.", "Es kostet 1 000 000 000."),
        ("en-de", "The cell shows #N/A.", "#N/A steht in der Zelle."),
        ("en-fr", "We did not get up.", "Nous ne nous sommes pas levés."),
        ("en-fr", '{"title": "Not found"}', '{"title": "Introuvable"}'),
        ("en-ro", "I do not know.", "Nu stiu."),
        ("en-ja", "OK.", "OK。"),
        ("en-ja", "Be careful.", "要注意。"),
        ("en-ja", "The game is over.", "試合終了。"),
        ("en-ja", "No parking is allowed.", "駐車禁止。"),
        ("en-ja", "Tokyo elects a governor.", "東京都知事選挙。"),
        (
            "en-ja",
            "See https://example.org/is/not/here.",
            "https://example.org/is/not/here を参照。",
        ),
        ("en-ja", "Do not run git push --force.", "git push --force を実行しないで。"),
        ("en-ja", "It is five kilometres.", "5kmです。"),
        ("en-zh", "That is funny!", "哈哈哈哈，真好笑！"),
        ("en-zh", "I have not seen Your Name.", "我没看过《君の名は》。"),
        ("en-zh", "Two hundred and five", "205"),
        ("de-en", "Keine.", "None"),
        ("ja-en", "「猫」は動物だ。", 'The word "猫" means an animal.'),
        ("en-es", "Oh, no.", "Oh, no."),
        ("en-hi", "I do not know.", "मुझे नहीं पता।"),
        ("en-xx", NEGATED["en"], NEGATED["ru"]),
        ("en-en", NEGATED["en"], NEGATED["en"]),
        ("en-de", "I do not.", ""),
        ("en-de", "I do not.", "..."),
    ],
)
def test_good_and_empty_translations_are_not_marked(pair, source, translation):
    assert status(pair, source, translation) == "ok"


@pytest.mark.parametrize(
    ("pair", "translation"),
    [
        ("en-de", "Wir konnten nicht nur nur nur…"),
        ("en-de", "Wir konnten" + " keinen Platz finden," * 3),
        ("en-de", "Wir konnten Ununununununununter"),
        ("en-fr", "Non, non, non, non."),
        ("en-ja", "席がないないないない…"),
        ("en-ja", "私たちはその日の朝の電車で席を見つけられなかった。" * 4),
        ("en-zh", "我们不不不不不不不不"),
        ("en-ru", "Мы не не не не смогли"),
    ],
)
def test_loops_are_degenerate(pair, translation):
    assert status(pair, NEGATED["en"], translation) == "degenerate"


def distinct_answers(sources):
    return [(source, f"これは{chr(0x4E00 + n)}です。") for n, source in enumerate(sources)]


@pytest.mark.parametrize(("size", "step"), [(10, 1), (20, 1), (300, 5)])
def test_one_answer_to_unrelated_sentences_is_degenerate(size, step):
    lines = distinct_answers(SAMPLE[:size])
    lines[::step] = [(source, "わかりません。") for source in SAMPLE[:size:step]]
    expected = ["ok" if number % step else "degenerate" for number in range(size)]
    assert statuses("en-ja", lines) == expected


def test_a_stock_answer_may_vary_in_its_ids():
    rng = random.Random(0)
    lines = [(text, f"Bitte warten Sie (Nummer {rng.randbytes(8).hex()})") for text in SAMPLE[:10]]
    assert set(statuses("en-de", lines)) == {"degenerate"}


def test_related_sentences_and_paraphrases_may_share_an_answer():
    words = NEGATED["en"].split()
    variants = [" ".join(random.Random(n).sample(words, len(words))) for n in range(40)]
    alike = [f"{name} did not go." for name in ["Ann", "Bob", "Eve", "Kim", "Sue", "Tom1", "Tom2"]]
    paraphrases = ["No idea.", "Beats me.", "Who knows?", "I can't tell.", "It is a mystery."]
    paraphrases += ["Search me.", "Goodness knows.", "That escapes him."]
    assert set(statuses("en-zh", [(text, "我不去") for text in variants + alike])) == {"ok"}
    lines = distinct_answers(SAMPLE) + [(text, "わかりません。") for text in paraphrases]
    assert set(statuses("en-ja", lines)) == {"ok"}


def test_short_answers_that_differ_in_a_number_are_different_answers():
    months = ["January", "February", "March", "April", "May", "June", "July"]
    lines = [(month, f"{number}月") for number, month in enumerate(months, 1)]
    assert set(statuses("en-ja", lines)) == {"ok"}


def test_a_stock_answer_is_remembered_in_later_parts():
    screen, later = Screen(Pair("en", "ja")), [(SAMPLE[50], "わかりません。")]
    assert screen.statuses(later) == ["ok"]
    screen.statuses([(text, "わかりません。") for text in SAMPLE[:20]])
    assert screen.statuses(later) == ["degenerate"]


@settings(derandomize=True, deadline=None)
@given(
    st.sampled_from(PAIRS),
    st.lists(st.tuples(st.sampled_from(SAMPLE[:9]) | st.text(), st.just("はい") | st.text())),
)
def test_any_text_is_screened_and_the_order_of_lines_has_no_say(pair, lines):
    assert statuses(pair, lines[::-1]) == statuses(pair, lines)[::-1]


@pytest.mark.filterwarnings("ignore:the model")
@pytest.mark.parametrize("fault", ["none", "swapped", "permuted"])
def test_a_model_with_the_wrong_vocabulary_is_marked(model_copy, fault):
    folder = ASSETS / "models" / ("en-zh" if fault == "swapped" else "en-ja")
    tokens = list(json.loads((folder / "vocab.json").read_bytes()))
    if fault == "permuted":
        tokens[2:-1] = random.Random(0).sample(tokens[2:-1], len(tokens) - 3)
    (model_copy / "vocab.json").write_text(json.dumps({t: n for n, t in enumerate(tokens)}))
    answers = negprobe.translate(SAMPLE[:20], pair="en-ja", model=model_copy, beam=1)
    lines = [(text, answer.text) for text, answer in zip(SAMPLE[:20], answers, strict=True)]
    unmarked = statuses("en-ja", lines).count("ok")
    assert unmarked == 20 if fault == "none" else unmarked <= 4


@pytest.mark.parametrize(
    ("pair", "codec", "errors"),
    [
        *[("en-ja", "cp932", errors) for errors in ["replace", "ignore"]],
        *[("en-zh", "gbk", errors) for errors in ["replace", "ignore"]],
        ("en-zh", "big5", "replace"),
    ],
)
def test_utf8_that_was_read_in_another_encoding_is_no_translation(pair, codec, errors):
    garbled = NEGATED[pair[3:]].encode().decode(codec, errors)
    assert status(pair, NEGATED["en"], garbled) == "wrong_language"


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        ("Cannot copy %s to %s", "%2$s に %1$s をコピーできません"),
        ("Cannot read %lu of %-8.3f bytes", "%2$-8.3fバイトのうち%1$luを読めません"),
    ],
)
def test_placeholders_are_not_stray_words(source, translation):
    assert status("en-ja", source, translation) == "ok"
