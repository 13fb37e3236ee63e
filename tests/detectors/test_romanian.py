"""Model-written sentences. Cues are marked [clausal], <affixal>, «lexical» and {idiom}."""

import re
import unicodedata

import pytest

from negprobe_detectors.romanian import RomanianDetector

KINDS = {"[": "clausal", "<": "affixal", "«": "lexical", "{": "idiom"}
CASES = [
    (0, "Trenul ajunge la timp."),
    (1, "Trenul [nu] ajunge."),
    (1, "[N-]am timp."),
    (2, "Un loc <neigienic> și <neverificat>."),
    (1, "[Nu]-i adevărat."),
    (1, "A plecat [fără] umbrelă."),
    (2, "[Nu] știu de ce [nu] vine."),
    (2, "[Nu] iese [fără] câine."),
    # Concord
    (1, "[Nimeni] [nu] spune [niciodată] [nimic]."),
    (1, "[N-]are [nici] bani, [nici] prieteni."),
    (1, "[Nici] [nu] mănâncă, [nici] [nu] doarme."),
    (1, "A plecat [fără] să spună [nimic]."),
    (1, "A plecat <nespunând> [nimic]."),
    (1, "[Niciun] prieten al dl. Pop [nu] a venit."),
    (1, "[Niciun] coleg din echipa dvs. [nu] a venit."),
    (2, "Un credit <negarantat> și un ac <nesteril>."),
    (1, "[Nicio] problemă."),
    (2, "[Nu] vine. [Nicio] problemă."),
    (1, "[Nici] el [nu] vine, [nici] ea [nu] sună."),
    (2, "[Nici] eu [nu] știu de ce [nu] vine."),
    # Only
    (0, "{N-}am {decât} doi lei."),
    (0, "{Nu} mai are {decât} o zi."),
    (1, "[Nu] e mai bun decât tine."),
    (1, "[Nu] vrea [nimic] decât liniște."),
    (0, "E {nu numai} bun, ci și ieftin."),
    (0, "{Nu} este {doar} o glumă."),
    (1, "[Nu] plec, doar mă uit."),
    # Other idioms and look-alikes
    (0, "Vii și tu, {nu-i așa}?"),
    (0, "Vii și tu, {nu}?"),
    (1, "[Nu]-i așa de greu."),
    (0, "{Nu}, rămân aici."),
    (1, "{Nu}, [nu] rămân."),
    (1, "El vine, eu [nu]."),
    (1, "Ion vine; Maria, [nu]."),
    (1, "[Nu] cred, [nu]."),
    (0, "Pleacă până {nu} e prea târziu."),
    (0, "Este {fără îndoială} cel mai bun."),
    (0, "E mai frig ca {niciodată}."),
    (0, "Spune-mi dacă vii sau {nu}."),
    (0, "Fie n un număr par."),
    (0, "«Refuză» să plece."),
    # Affixes
    (1, "Este <imposibil>."),
    (1, "Un om <necunoscut> a sunat."),
    (1, "O vizită <neașteptată>."),
    (1, "O firmă <non-profit>."),
    (2, "[Nu] e <ilegal>."),
    (0, "Ne-a spus că nepotul are nevoie de negocieri importante în Nevada."),
]
SPELLINGS = {
    "plain": str,
    "upper": str.upper,
    "lower": str.lower,
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "cedillas": lambda text: text.translate(str.maketrans("șț", "şţ")),
    "no_diacritics": lambda text: text.translate(str.maketrans("șțăâî", "staai")),
}


@pytest.fixture(scope="module")
def detector():
    return RomanianDetector()


@pytest.mark.parametrize(("count", "marked"), CASES)
def test_finds_the_cues_and_counts_the_negations_in_any_spelling(detector, count, marked):
    for name, respell in SPELLINGS.items():
        text = respell(marked)
        cues = [(cue, KINDS[mark]) for mark, cue in re.findall(r"([\[<«{])(.+?)[\]>»}]", text)]
        found = detector.detect(re.sub(r"[\[\]<>«»{}]", "", text))
        assert [(cue.text, cue.kind) for cue in found.cues] == cues, name
        assert found.count == count, name


@pytest.mark.parametrize("elided", ["N-am", "N- am", "N - am", "N @-@ am", "N'am", "N‑am", "N am"])
def test_reads_elided_nu_however_it_is_joined(detector, elided):
    assert detector.detect(f"{elided} timp .").count == 1
