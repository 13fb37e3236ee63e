"""Model-written sentences. Cues are marked [clausal], <affixal>, «lexical» and {idiom}."""

import re
import unicodedata

import pytest

from negprobe_detectors.german import GermanDetector

KINDS = {"[": "clausal", "<": "affixal", "«": "lexical", "{": "idiom"}
CASES = [
    (0, "Der Zug kommt pünktlich."),
    (1, "Der Zug kommt [nicht]."),
    (2, "Das ist <wasserunlöslich> und <unisoliert>."),
    (1, "Wir haben [keine] Milch mehr."),
    (1, "Das stimmt [keineswegs]."),
    (1, "Ich weiß es [nich]."),
    (1, "Sie ging [ohne] Gruß."),
    (2, "[Niemand] weiß, warum er [nie] anruft."),
    (2, "Das geht [nicht] [ohne] Hilfe."),
    # Split and doubled cues
    (1, "Sie hat [weder] Zeit [noch] Geld [noch] Lust."),
    (1, "Er kann [weder] am 3. Mai [noch] später."),
    (1, "[Weder] Anna [noch] Paul wohnt noch hier."),
    (1, "[Weder] sie [noch] er ist noch wach."),
    (1, "Das tut er [nie] und [nimmer]."),
    (1, "Es geht [weder] heute [noch] morgen."),
    (0, "Er schläft noch."),
    # Idioms
    (0, "Sie ist {nicht nur} klug, sondern auch fleißig."),
    (0, "{Nicht allein} der Preis zählt, sondern auch die Güte."),
    (1, "Du bist [nicht] allein."),
    (0, "Du kommst doch, {nicht wahr}?"),
    (0, "Du kommst doch, {nicht}?"),
    (1, "Ich habe Zeit, du [nicht]?"),
    (1, "Das ist [nicht] wahr."),
    (1, "Ich glaube das, was er sagt, [nicht]."),
    (0, "{Nein}, ich bleibe."),
    (1, "{Nein}, ich bleibe [nicht]."),
    (0, "Das liegt {nicht zuletzt} am Wetter."),
    (0, "Er ist {ohne Zweifel} der Beste."),
    (0, "Egal, ob es regnet oder {nicht}."),
    (0, "Der Hund kam aus dem {Nichts}."),
    (1, "Ein Garten, in dem [nichts] wächst."),
    (0, "Er hat «kaum» geschlafen."),
    # Affixes
    (1, "Das ist <unmöglich>."),
    (1, "Eine <furchtlose> Frau sprach."),
    (1, "Die Frage bleibt <ungeklärt>."),
    (1, "Der Saft ist <zuckerfrei>."),
    (1, "Der Handel ist <illegal>."),
    (1, "Er ist <arbeitsunfähig>."),
    (1, "Der Raum ist für <Nichtraucher>."),
    (1, "Das gilt für <Nicht-Mitglieder>."),
    (2, "Das ist [nicht] <ungewöhnlich>."),
    (0, "Unsere ungarische Nichte unterrichtet ohnehin ungefähr zehn Stunden an der Universität."),
    (0, "Carlos verlor nach dem Unfall unbedingt drei Kilos und fuhr los."),
]
SPELLINGS = {
    "plain": str,
    "upper": str.upper,
    "lower": str.lower,
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "no_umlauts": lambda text: text.replace("ö", "oe").replace("ä", "ae").replace("ß", "ss"),
}


@pytest.fixture(scope="module")
def detector():
    return GermanDetector()


@pytest.mark.parametrize(("count", "marked"), CASES)
def test_finds_the_cues_and_counts_the_negations_in_any_spelling(detector, count, marked):
    for name, respell in SPELLINGS.items():
        text = respell(marked)
        cues = [(cue, KINDS[mark]) for mark, cue in re.findall(r"([\[<«{])(.+?)[\]>»}]", text)]
        found = detector.detect(re.sub(r"[\[\]<>«»{}]", "", text))
        assert [(cue.text, cue.kind) for cue in found.cues] == cues, name
        assert found.count == count, name


def test_a_soft_hyphen_does_not_split_a_word(detector):
    assert [cue.text for cue in detector.detect("un\u00admöglich").cues] == ["un\u00admöglich"]
    assert not detector.detect("Die Nie\u00adder\u00adlage").cues
