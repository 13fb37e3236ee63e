"""French negation: `ne` with its partners, the partners alone as in speech, `sans` and `non`."""

from dataclasses import dataclass

from negprobe.protocols import Detection
from negprobe_detectors.european import BREAKS, PAUSE, STOP, Lexicon, Sentence

_REACH = 30
"""How many tokens from `ne` the rules look. It keeps the time linear in the length of the text."""
_ASIDE = 10
"""The most tokens in an aside between a verb and its `pas`: il n'est, dit-on, pas venu."""
_QUE = frozenset({"que", "qu"})
_NE = frozenset({"ne", "n"})


@dataclass
class _Concord:
    """What the words so far in a sentence offer to the next negative word."""

    negated: bool = False
    """A negation stands earlier in the sentence, for a `ni` to continue."""
    in_clause: bool = False
    """It stands in this clause, and further negative words merely agree with it."""
    awaits_ne: bool = False
    """A negative subject has yet to meet its verb: Aucun des hommes qui sont venus n'a parlé."""

    def open(self, *, awaits_ne: bool = False) -> None:
        self.negated = self.in_clause = True
        self.awaits_ne = awaits_ne


class FrenchDetector:
    def __init__(self) -> None:
        # Accents stay, for they alone tell `né` from `ne`.
        self._lexicon = lexicon = Lexicon("french", str.casefold)
        self._borders = lexicon["conjunctions"] | _QUE | BREAKS
        self._partners = lexicon["quantifiers"] | {"pas", "point", "plus", "guère", "guere"}
        self._triggers = self._partners | self._borders | _NE | {"sans", "non"}

    def detect(self, text: str) -> Detection:
        sentence = self._lexicon.read(text)
        concord = _Concord()
        for index, word in sentence.unclaimed(self._triggers):
            if word == STOP and not self._ends_abbreviation(sentence, index):
                concord = _Concord()
            elif word in self._borders:
                # Concord reaches into a subjunctive: sans que rien bouge, pas qu'aucun souffre.
                concord.in_clause &= word == STOP or (
                    word in _QUE and sentence[index - 1] in ("sans", "pas")
                )
            elif word in _NE:
                self._mark_ne(sentence, index, concord)
            elif word in ("sans", "non"):
                self._mark_sans_or_non(sentence, index, concord)
            else:
                self._mark_without_ne(sentence, index, concord)
        self._lexicon.mark_affixes(sentence)
        return sentence.detection()

    def _mark_ne(self, sentence: Sentence, ne: int, concord: _Concord) -> None:
        if not self._is_particle(sentence, ne):
            return
        verb = self._find_verb(sentence, ne)
        partners = self._find_partners(sentence, ne, verb)
        has_pas = any(sentence[at] in ("pas", "point") for at in partners)
        # Personne ne vient; il ne mange ni ne boit; pas un ne bouge.
        has_subject = sentence[ne - 1] in self._lexicon["subjects"] and not concord.in_clause
        agrees = sentence[ne - 1] == "ni" or (
            concord.awaits_ne and not has_pas and not (has_subject and partners)
        )
        idiom = None if agrees else self._find_idiom(sentence, ne, verb, partners)
        if idiom is not None:
            for at in (ne, *idiom):
                sentence.mark(at, "idiom")
            return
        sentence.mark(ne, "clausal", counts=not agrees)
        for at in partners:
            self._mark_partner(sentence, at, counts=False)
        concord.open()

    def _is_particle(self, sentence: Sentence, ne: int) -> bool:
        following = sentence[ne + 1]
        if following in BREAKS or following[:1].isdigit():
            return False
        if sentence[ne] == "n":
            # Not the n of n° 5 or of a formula.
            return sentence.apostrophe_after(ne) or following in self._lexicon["elision_hosts"]
        # `Né` loses its accent in capitals: NE EN 1950, NE LE 3 MAI.
        return not (following in ("en", "le") and sentence[ne + 2][:1].isdigit())

    def _find_verb(self, sentence: Sentence, ne: int) -> int:
        for at in range(ne + 1, ne + _ASIDE):
            if sentence[at] not in self._lexicon["clitics"]:
                return at
        return ne + 1

    def _find_partners(self, sentence: Sentence, ne: int, verb: int) -> list[int]:
        """The negative words from `ne` to the end of its clause."""
        partners: list[int] = []
        # `Plus` and `point` negate only beside the verb: il ne vient plus, but il ne vient pas
        # plus tard. Before an infinitive they stand in the verb's place: ne plus fumer.
        beside_verb = True
        at = verb
        while at < ne + _REACH:
            word = sentence[at]
            if word == PAUSE and not partners and (end := self._find_aside_end(sentence, at)):
                at = end + 1
                continue
            if self._ends_clause(sentence, at) and at > verb:
                break
            if at not in sentence.claimed and self._negates(sentence, at, beside_verb):
                if word == "pas" and partners and sentence[at - 1] not in self._partners:
                    break
                partners.append(at)
                beside_verb &= word not in ("pas", "point")
            elif at > verb and not self._is_transparent(sentence, at):
                beside_verb = False
            at += 1
        return partners

    def _is_transparent(self, sentence: Sentence, at: int) -> bool:
        """An adverb or an inverted subject: ne vient-il donc vraiment plus ?"""
        word = sentence[at]
        return (
            word in self._lexicon["adverbs"]
            or word.endswith("ment")
            or sentence.hyphen_after(at - 1)
            or word in self._lexicon["subjects"]
        )

    def _ends_clause(self, sentence: Sentence, at: int) -> bool:
        word = sentence[at]
        if word == STOP:
            return not self._ends_abbreviation(sentence, at)
        if word in _NE or word in ("sans", "non"):
            return at not in sentence.claimed and sentence[at + 1] != "plus"
        return word in self._borders and at not in sentence.claimed

    def _find_aside_end(self, sentence: Sentence, start: int) -> int | None:
        # The partner may be the aside itself: il n'a, à aucun moment, menti.
        if sentence[start + 2] in ("aucun", "aucune") and sentence[start + 1] in ("à", "en", "d"):
            return start
        for at in range(start + 1, start + _ASIDE):
            if sentence[at] == STOP:
                break
            if sentence[at] == PAUSE:
                return at if sentence[at + 1] in self._partners else None
        return None

    def _negates(self, sentence: Sentence, at: int, beside_verb: bool) -> bool:
        word = sentence[at]
        if word not in self._partners:
            return False
        if word in ("plus", "point"):
            return beside_verb
        if word in ("pas", "personne", "rien"):
            return not self._is_noun(sentence, at)
        if word in ("nul", "nulle"):
            # Il n'a nul besoin, nulle part; but: ils n'ont pas fait match nul.
            following = sentence[at + 1]
            return following in self._lexicon["after_nul"] or (
                beside_verb and following not in self._borders
            )
        return True

    def _is_noun(self, sentence: Sentence, at: int) -> bool:
        """Un pas, une personne, un rien; but not after a pronoun: fais-le pas, est-ce pas."""
        before = sentence[at - 1]
        if sentence.hyphen_after(at - 2) and before in ("le", "la", "les", "ce"):
            return False
        if sentence[at] == "personne" and sentence[at - 2] in self._lexicon["feminine_determiners"]:
            # An adjective lies between, or a noun: cette année personne n'est venu.
            return before.endswith(tuple(self._lexicon["adjective_endings"])) or (
                before in self._lexicon["before_noun_personne"]
            )
        return before.isdigit() or before in self._lexicon[f"before_noun_{sentence[at]}"]

    def _find_idiom(
        self, sentence: Sentence, ne: int, verb: int, partners: list[int]
    ) -> list[int] | None:
        """The words that make an idiom with `ne`, or None if it negates."""
        words = [sentence[at] for at in partners]
        if not partners:
            if self._is_expletive(sentence, ne):
                return []
            # Il n'a que vingt ans. Failing that it is the literary ne: je ne saurais le dire.
            que = self._find_restrictive(sentence, verb)
            return None if que is None else [que]
        if words == ["jamais"] and self._is_comparison(sentence, ne, verb):
            # Plus heureux qu'il ne l'a jamais été.
            return partners
        if words in (["pas"], ["plus"]):
            following = partners[0] + 1
            if following in sentence.claimed:
                return None
            # Il n'en reste pas moins vrai.
            if self._undoes_pas(sentence, following) or (
                sentence[following] == "moins" and sentence[ne + 1] == "en"
            ):
                return [*partners, following]
        if words in (["pas"], ["plus"], ["guère"], ["jamais"]):
            return self._find_restrictive_pair(sentence, verb, partners[0])
        return None

    def _undoes_pas(self, sentence: Sentence, at: int) -> bool:
        """Pas seulement; pas moins de dix, which stresses the number."""
        return sentence[at] in self._lexicon["only"] or (
            sentence[at] == "moins" and sentence[at + 1] in ("de", "d")
        )

    def _find_restrictive_pair(self, sentence: Sentence, verb: int, at: int) -> list[int] | None:
        """Il ne reste plus que toi; il n'y a pas que ça; but je ne crois plus qu'il vienne."""
        lexicon, que = self._lexicon, at + 1
        if sentence[que] not in _QUE or que in sentence.claimed:
            return None
        following = sentence[que + 1]
        if following in lexicon["subjects"] and sentence[que + 2] not in BREAKS:
            return None
        if following in lexicon["prepositions"] or sentence[verb] in lexicon["auxiliaries"]:
            return [at, que]
        takes_clause = sentence[verb].startswith(tuple(lexicon["clause_verbs"]))
        return None if takes_clause or sentence[at] == "pas" else [at, que]

    def _find_restrictive(self, sentence: Sentence, verb: int) -> int | None:
        for at in range(verb + 1, verb + _REACH):
            word = sentence[at]
            if word in _NE or (word == STOP and not self._ends_abbreviation(sentence, at)):
                break
            # Another clause begins: Si je ne me trompe, il a dit que oui.
            if word == PAUSE and sentence[at + 1] in self._lexicon["subjects"] | {"mais", "car"}:
                break
            if word in _QUE and at not in sentence.claimed:
                # Je ne sais que faire; on ne peut nier qu'il a raison.
                return None if self._opens_clause(sentence, verb, at) else at
        return None

    def _opens_clause(self, sentence: Sentence, verb: int, que: int) -> bool:
        lexicon, following = self._lexicon, sentence[que + 1]
        if sentence[verb] not in lexicon["bare_ne_verbs"]:
            return False
        if que == verb + 1:
            return sentence[verb].startswith("sa") and following in lexicon["after_savoir_que"]
        return (
            following in lexicon["subjects"] or sentence[que - 1] in lexicon["clause_infinitives"]
        )

    def _is_expletive(self, sentence: Sentence, ne: int) -> bool:
        """Avant qu'il ne parte; je crains qu'il ne pleuve; plus grand que je ne pensais."""
        lexicon = self._lexicon
        que = self._find_que_before(sentence, ne)
        if que is None:
            return False
        if sentence[que - 1] in lexicon["expletive_conjunctions"]:
            return True
        verb = self._find_verb(sentence, ne)
        stems = tuple(lexicon["expletive_stems"])
        before = [sentence[at] for at in range(que - _ASIDE, que)]
        if any(word.startswith(stems) for word in before[-6:]):
            return True
        # `Il est plus sûr qu'il n'a que dix ans` has a comparative too, but it means only.
        return self._find_restrictive(sentence, verb) is None and any(
            word in lexicon["comparatives"] for word in before
        )

    def _is_comparison(self, sentence: Sentence, ne: int, verb: int) -> bool:
        que = self._find_que_before(sentence, ne)
        if que is None:
            return False
        # The pronoun stands for the thing compared, and lets the comparative be further off.
        reach = 6 if sentence[verb - 1] in ("l", "le", "en") else 1
        return any(sentence[at] in self._lexicon["comparatives"] for at in range(que - reach, que))

    def _find_que_before(self, sentence: Sentence, ne: int) -> int | None:
        for at in range(ne - 1, ne - _REACH, -1):
            if sentence[at] in _QUE:
                return at
            if sentence[at] in _NE or (
                sentence[at] == STOP and not self._ends_abbreviation(sentence, at)
            ):
                break
        return None

    def _mark_sans_or_non(self, sentence: Sentence, index: int, concord: _Concord) -> None:
        word, following = sentence[index], sentence[index + 1]
        if sentence.hyphen_after(index):
            # Les sans-abri, non-violent.
            sentence.mark(index, "affixal", length=2, counts=True)
            return
        # Moi non plus is a negation, but after another it adds none: je ne viens pas non plus.
        neither = (word, following) == ("non", "plus")
        agrees = (neither or following in BREAKS) and concord.negated
        sentence.mark(index, "clausal", length=1 + neither, counts=not agrees)
        concord.open(awaits_ne=concord.awaits_ne)

    def _mark_without_ne(self, sentence: Sentence, index: int, concord: _Concord) -> None:
        """A negative word before its `ne`, after `sans`, or in speech that drops `ne`."""
        word, following = sentence[index], sentence[index + 1]
        if not self._negates_alone(sentence, index, concord):
            return
        if word == "pas" and (
            self._undoes_pas(sentence, index + 1)
            # Pas mal de monde: quite a crowd.
            or (following == "mal" and sentence[index + 2] in ("de", "d"))
        ):
            sentence.mark(index, "idiom", length=2)
        elif word == "jamais" and not concord.in_clause and self._means_ever(sentence, index):
            sentence.mark(index, "idiom")
        else:
            if word == "ni":
                agrees = concord.negated
            elif word == "pas":
                # `Pas` is outside concord, but for non pas and même pas.
                agrees = concord.in_clause and sentence[index - 1] in ("non", "ni")
            else:
                agrees = concord.in_clause
            self._mark_partner(sentence, index, counts=not agrees)
            is_subject = word != "pas" or following in ("un", "une", "plus")
            concord.open(awaits_ne=concord.awaits_ne if agrees else is_subject)

    def _negates_alone(self, sentence: Sentence, index: int, concord: _Concord) -> bool:
        lexicon = self._lexicon
        word, before, following = sentence[index], sentence[index - 1], sentence[index + 1]
        if word == "point":
            return False
        if word == "plus":
            return self._means_no_longer(sentence, index, concord)
        if word in ("nul", "nulle"):
            # Nul ne le sait, nulle part; but: c'est nul.
            opens_clause = before in self._borders and following not in self._borders
            return opens_clause or following in _NE or following in lexicon["after_nul"]
        if word not in ("pas", "personne", "rien"):
            return True
        if self._is_noun(sentence, index):
            return False
        if word == "personne" and following not in _NE:
            # With no article it is still the noun in: aide à personne âgée, type de personne.
            return following not in lexicon["after_noun_personne"] and (
                concord.in_clause or before not in lexicon["before_bare_noun"]
            )
        return True

    def _means_no_longer(self, sentence: Sentence, index: int, concord: _Concord) -> bool:
        """With no `ne`, only speech tells `plus` from more, so it takes a clear sign."""
        lexicon = self._lexicon
        before, following = sentence[index - 1], sentence[index + 1]
        # Plus personne; plus du tout; jamais plus.
        if following in lexicon["after_plus"] or (following, sentence[index + 2]) == ("du", "tout"):
            return True
        if before == "jamais":
            return concord.in_clause
        # Je sais plus; but: j'en sais plus, ça marche plus vite.
        compares = following in lexicon["after_more"] or following.endswith("ment")
        knows_more = (sentence[index - 2], before) == ("en", "sais")
        return before in lexicon["before_plus"] and not compares and not knows_more

    def _means_ever(self, sentence: Sentence, index: int) -> bool:
        """Le plus grand navire jamais construit; as-tu jamais vu cela ?"""
        lexicon = self._lexicon
        if sentence[index - 1] in lexicon["subjects"] and sentence.hyphen_after(index - 2):
            return True
        if sentence[index - 1] in lexicon["conjunctions"]:
            return False
        for at in range(index - 1, index - 14, -1):
            word = sentence[at]
            if word in BREAKS:
                break
            if word in lexicon["superlatives"] or (
                word in ("plus", "moins") and sentence[at - 1] in lexicon["definite"]
            ):
                return True
        return False

    def _mark_partner(self, sentence: Sentence, at: int, *, counts: bool) -> None:
        nowhere = (sentence[at], sentence[at + 1]) == ("nulle", "part")
        sentence.mark(at, "clausal", length=2 if nowhere else 1, counts=counts)

    def _ends_abbreviation(self, sentence: Sentence, index: int) -> bool:
        """M. Dupont"""
        word = sentence[index - 1]
        is_initial = len(word) == 1 and word.isalpha() and word not in ("a", "à", "y")
        return index < len(sentence.words) and (
            is_initial or word in self._lexicon["abbreviations"]
        )
