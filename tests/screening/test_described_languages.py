"""Screening of the languages that are only a file. The sentences are model-written."""

import pytest

from negprobe.languages import Pair, are_swapped
from negprobe.languages.patterns import script_letters
from negprobe.screening import Screen
from negprobe.screening.text import _SCRIPTS

SENTENCES = {
    "en": "We could not find a seat on the train, and so we stayed at the station.",
    "es": "No pudimos encontrar un asiento en el tren, así que nos quedamos en la estación.",
    "it": "Non abbiamo trovato un posto sul treno, quindi siamo rimasti alla stazione.",
    "pt": "Não conseguimos encontrar um lugar no comboio, por isso ficámos na estação.",
    "ru": "Мы не смогли найти место в поезде, поэтому остались на вокзале.",
    "uk": "Ми не змогли знайти місце у потязі, тому залишилися на вокзалі.",
    "zh": "我们在火车上找不到座位，所以留在了车站。",
}
TARGETS = ["es", "it", "pt", "ru"]


@pytest.mark.parametrize("target", TARGETS)
def test_only_the_targets_language_is_usable(target):
    lines = [(SENTENCES["en"], text) for text in SENTENCES.values()]
    statuses = Screen(Pair("en", target)).statuses(lines)
    assert statuses == ["ok" if code == target else "wrong_language" for code in SENTENCES]


@pytest.mark.parametrize(
    ("pair", "source", "translation"),
    [
        ("en-es", "It is illegal.", "Es ilegal."),
        ("en-pt", "He is never tired.", "Nunca está cansado."),
        ("en-es", "He is never tired.", "Nunca está cansado."),
        ("es-pt", "Nunca compramos comida cara aquí.", "Nunca compramos comida cara aqui."),
        ("en-ru", "Open the Google Play Store app.", "Откройте Google Play Store."),
        ("en-ru", "Microsoft Office", "Microsoft Office"),
        ("ru-en", "Ошибка: файл не найден", "Error: file not found"),
    ],
)
def test_a_right_translation_is_usable(pair, source, translation):
    assert Screen(Pair.parse(pair)).statuses([(source, translation)]) == ["ok"]


def test_a_copy_is_marked_between_close_languages():
    assert Screen(Pair("es", "pt")).statuses([(SENTENCES["es"],) * 2]) == ["wrong_language"]


@pytest.mark.parametrize("target", TARGETS)
def test_swapped_sides_are_noticed(target):
    english, other, pair = [SENTENCES["en"]], [SENTENCES[target]], Pair("en", target)
    assert are_swapped(other, english, pair)
    assert not are_swapped(english, other, pair)


@pytest.mark.parametrize(
    ("target", "right", "wrong"),
    [
        ("ko", "우리는 기차에서 자리를 찾지 못해서 역에 남았다.", ["es", "ru", "zh"]),
        ("hi", "हमें ट्रेन में सीट नहीं मिली, इसलिए हम स्टेशन पर ही रहे।", ["es", "ru", "zh"]),
        ("th", "เราหาที่นั่งบนรถไฟไม่ได้ จึงอยู่ที่สถานี", ["es", "ru", "zh"]),
        ("tr", "Trende yer bulamadık, bu yüzden istasyonda kaldık.", ["ru", "zh"]),
        ("sr", "Nismo našli mesto u vozu, pa smo ostali na stanici.", ["zh"]),
        ("sr", "Нисмо нашли место у возу, па смо остали на станици.", ["zh"]),
    ],
)
def test_a_language_with_no_file_is_told_from_english_and_from_other_scripts(target, right, wrong):
    reworded = "There was nowhere for us to sit, which is why nobody boarded."
    texts = [right, reworded, *(SENTENCES[code] for code in wrong)]
    statuses = Screen(Pair("en", target)).statuses([(SENTENCES["en"], text) for text in texts])
    assert statuses == ["ok", *["wrong_language"] * (len(texts) - 1)]


def test_each_listed_script_is_one_of_unicodes():
    assert all(map(script_letters, _SCRIPTS.entries))
