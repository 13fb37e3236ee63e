"""Model-written sentences. Cues are marked [clausal], <affixal>, «lexical» and {idiom}."""

import re
import unicodedata

import pytest

from negprobe_detectors.french import FrenchDetector

KINDS = {"[": "clausal", "<": "affixal", "«": "lexical", "{": "idiom"}
CASES = [
    (0, "Le train arrive à l'heure."),
    (1, "Le train [n']arrive [pas]."),
    (1, "Il [ne] dit [jamais] [rien] à [personne]."),
    (1, "Elle [ne] fume [plus]."),
    (1, "Elle [ne] viendra [pas] plus tard."),
    (1, "[Ne] vient-il donc vraiment [plus] ?"),
    (1, "Prière de [ne] [pas] fumer."),
    (1, "Il [n']est, dit-on, [pas] venu."),
    (1, "Je [ne] le trouve [nulle part]."),
    (1, "Il [n']a [pas] fait un pas."),
    (1, "Ils [n']ont [pas] fait match nul."),
    (1, "Je [ne] viens [pas] [non plus]."),
    (1, "Moi [non plus]."),
    (1, "[N']est-ce [pas] étrange ?"),
    (1, "[N']est-ce [pas], au fond, la même chose ?"),
    (2, "Je [ne] sais [pas] pourquoi il [ne] vient [jamais]."),
    (2, "Il [ne] mange [pas] et [ne] dort [plus]."),
    (2, "Je [ne] peux [pas] [ne] [pas] y aller."),
    (2, "Il [ne] sort [jamais] [sans] son chien."),
    (2, "Je [ne] veux [plus] le voir, [pas] même une minute."),
    (1, "Il [n']a, à [aucun] moment, menti."),
    (1, "Il [n']a fait [aucun] pas."),
    (1, "Cette charmante personne [ne] fume [pas]."),
    # Concord
    (1, "Cette année [personne] [n']est venu."),
    (1, "[Aucun] des amis que j'ai invités [n']a [rien] dit."),
    (1, "[Personne] [ne] bouge."),
    (1, "[Personne] [n']a [jamais] [rien] dit."),
    (1, "[Personne], dans la salle, [n']a [rien] dit."),
    (1, "[Aucun] des amis que j'ai invités [n']est venu."),
    (1, "[Aucun] ami de M. Martin [n']a [rien] vu."),
    (1, "[Rien] de ce qu'il raconte [n']est vrai."),
    (1, "[Rien] [ne] prouve qu'il a menti."),
    (1, "[Nul] [ne] le sait."),
    (1, "[Pas] un [ne] bouge."),
    (1, "[Jamais] je [ne] partirai."),
    (1, "Il jure que [jamais] la porte [ne] fut ouverte."),
    (1, "[Plus] [personne] [ne] vient."),
    (1, "Il [n']a [ni] frère [ni] sœur."),
    (1, "[Ni] lui, [ni] elle [ne] viendront."),
    (1, "Il [ne] boit [ni] [ne] fume."),
    (1, "Il est parti [sans] [rien] dire à [personne]."),
    (1, "Il vit [sans] eau [ni] lumière."),
    (1, "Il est entré [sans] que [personne] {ne} le voie."),
    (2, "[Personne] [ne] dit que [rien] [ne] change."),
    (2, "[Rien] à faire, il [ne] veut [pas]."),
    # Literary, with ne alone
    (1, "Je [ne] saurais le dire."),
    (1, "Je [ne] sais que faire."),
    (1, "Il [n']ose lui parler."),
    (1, "Si je [ne] me trompe, il a dit que oui."),
    # Spoken, with no ne
    (1, "Je sais [pas]."),
    (1, "C'est [pas] grave."),
    (1, "J'ai [rien] vu."),
    (1, "Y a [personne]."),
    (1, "Il dit [jamais] [rien]."),
    (1, "J'en peux [plus]."),
    (1, "Ça marche [plus] du tout."),
    (1, "Fais-le [pas] !"),
    (1, "[Pas] de souci."),
    (2, "J'ai [pas] faim j'ai [pas] soif."),
    (0, "J'en veux plus."),
    # Only
    (0, "Il {n'}a {que} dix ans."),
    (0, "Il {ne} reste {plus} {que} toi."),
    (0, "Il {n'}y a {pas} {que} l'argent."),
    (0, "Elle {ne} pense {qu'}à lui."),
    (0, "Ce {n'}est {pas} {seulement} un jeu."),
    (0, "Il est {non seulement} riche mais généreux."),
    (1, "Je [ne] pense [pas] que Paul vienne."),
    (1, "Je [ne] crois [plus] qu'il vienne."),
    (1, "Ce [n']est [pas] que je veuille partir."),
    # Expletive ne
    (0, "Pars avant qu'il {ne} pleuve."),
    (0, "Je crains qu'il {ne} tombe."),
    (0, "J'irai, à moins que tu {ne} viennes."),
    (0, "Il est plus grand que je {ne} pensais."),
    (0, "Elle est plus heureuse qu'elle {ne} l'a {jamais} été."),
    (1, "Je crains qu'il [ne] vienne [pas]."),
    # Other idioms and look-alikes
    (0, "Il fait beau, {n'est-ce pas} ?"),
    (0, "{Non}, je reste."),
    (0, "Tu viens, {non} ?"),
    (1, "Paul vient ; Marie, [non]."),
    (1, "Je [ne] crois [pas], [non]."),
    (0, "Il viendra {sans doute}."),
    (0, "Prends {n'importe} lequel."),
    (0, "Le prix {ne cesse} de monter."),
    (0, "C'est le plus grand navire {jamais} construit."),
    (0, "C'est le plus beau lac que je {n'}aie {jamais} vu."),
    (1, "C'est le seul lac que je [n']ai [jamais] vu."),
    (0, "Lequel de tes amis a {jamais} gagné ?"),
    (1, "Qui [n']a [jamais] menti ?"),
    (0, "Si vous avez {jamais} perdu une clé, appelez."),
    (1, "Si t'as [jamais] essayé, viens."),
    (1, "Il [ne] peut venir, selon la lettre que Paul a lue."),
    (0, "Il {ne} peut venir, selon Paul, {que} lundi."),
    (0, "Si quelque personne appelle, réponds."),
    (0, "Appelle-moi si {jamais} tu passes."),
    (0, "Il y a {pas mal} de monde."),
    (1, "Il [n']y a [pas] de monde."),
    (0, "Une personne fait un pas, puis deux pas de plus."),
    (0, "Né dans le Pas-de-Calais, il habite au n° 5."),
    (0, "Ce film est nul."),
    (0, "Il dort «à peine»."),
    (0, "La ville {ne} compte {pas} {moins} de dix ponts."),
    # Affixes
    (1, "C'est <impossible>."),
    (1, "Une visite <inattendue>."),
    (1, "Elle aide les <sans-abri>."),
    (1, "Un mouvement <non-violent>."),
    (1, "Un produit [non] testé."),
    (2, "Ce [n']est [pas] <inutile>."),
    (0, "L'ingénieur inaugure un immeuble important et inflammable."),
]
SPELLINGS = {
    "plain": str,
    "upper": str.upper,
    "lower": str.lower,
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "curly": lambda text: text.replace("'", "’"),
}


@pytest.fixture(scope="module")
def detector():
    return FrenchDetector()


@pytest.mark.parametrize(("count", "marked"), CASES)
def test_finds_the_cues_and_counts_the_negations_in_any_spelling(detector, count, marked):
    for name, respell in SPELLINGS.items():
        text = respell(marked)
        cues = [(cue, KINDS[mark]) for mark, cue in re.findall(r"([\[<«{])(.+?)[\]>»}]", text)]
        found = detector.detect(re.sub(r"[\[\]<>«»{}]", "", text))
        assert [(cue.text, cue.kind) for cue in found.cues] == cues, name
        assert found.count == count, name


@pytest.mark.parametrize("elided", ["n' est", "n ' est", "n &apos; est", "n&apos; est", "n est"])
def test_reads_tokenised_text(detector, elided):
    assert detector.detect(f"Ce {elided} plus vrai .").count == 1
    assert detector.detect(f"Ce {elided} qu' un jeu .").count == 0


def test_born_in_capitals_is_not_ne(detector):
    assert not detector.detect("NE EN 1950, IL VIT A LYON.").cues
