"""The affirmative of a negated verb, adjective, copula or statement of existence."""

from negprobe_detectors.japanese.mecab import tokenize
from negprobe_perturbations.japanese import listed
from negprobe_perturbations.japanese.endings import Ending, read_ending
from negprobe_perturbations.japanese.site import Site, Token
from negprobe_perturbations.japanese.verbs import Forms, aru, ichidan, imperative, verb_forms

_COPULA: Forms = {
    "past": "だった",
    "te": "で",
    "ba": "であれば",
    "polite": "です",
    "polite_past": "でした",
}


def affirm(site: Site) -> str | None:
    """The whole sentence with its predicate re-inflected, or None where that isn't safe."""
    if site.ending == "な":
        command = imperative(site.back())
        return command and site.text[: site.back().start] + command + site.rest
    ending = read_ending(site)
    if ending is None or not site.before:
        return None
    start, forms = _predicate(site, ending)
    if forms is None or ending.form not in forms:
        return None
    return site.text[:start] + forms[ending.form] + ending.suffix + site.text[ending.end :]


def copula_before(site: Site) -> Token | None:
    """The で or じゃ of でない, ではない and じゃない. MeCab often takes that で for a particle."""
    steps = 2 if site.back().surface == "は" else 1
    is_copula = site.back(steps).surface in ("で", "じゃ", "じゃあ")
    return site.back(steps) if is_copula and not _takes_de(site.back(steps + 1)) else None


def _predicate(site: Site, ending: Ending) -> tuple[int, Forms | None]:
    previous, start = site.back(), site.cue.start
    if site.ending == "ません":
        if previous.lemma == "知る" and previous.surface.endswith("り"):
            return previous.end - 1, ichidan("ってい")  # 知りません, 知っています
        return start, ichidan("")
    if site.ending == "ございません":
        is_copula = copula_before(site) is not None
        return start, None if is_copula or _is_adjective(previous) else ichidan("ござい")
    if copula := copula_before(site):
        return copula.start, _COPULA | {"plain": _plain_copula(site, copula)}
    if previous.surface in ("て", "で") and site.ending != "ありません":
        # 読んでない is short for 読んでいない.
        return start, ichidan("") if ending.form != "stem" else None
    if _is_adjective(previous):
        return previous.start, _adjective(previous)  # 高くない, 高い
    if previous.surface == "は" and _is_adjective(site.back(2)):
        return site.back(2).start, _adjective(site.back(2))  # 高くはない, 高い
    if previous.is_a("動詞", "助動詞", "動詞的") and site.inside[0].lemma != "有る":
        forms = verb_forms(previous)
        # The bare stem of いる is too short to end a clause: 見ていず、
        if (
            forms
            and ending.form == "stem"
            and len(forms["stem"]) == 1
            and site.ahead().is_a("読点")
        ):
            forms["stem"] = forms["te"]
        return previous.start, forms
    return start, aru() if _denies_existence(site) else None


def _takes_de(token: Token) -> bool:
    """Say whether a following で is the て of a verb, as in 読んで and 泳いで."""
    return token.is_a("動詞") and token.form.endswith("音便")


def _plain_copula(site: Site, copula: Token) -> str:
    following = site.ahead()
    if following.surface in listed("after_no_copula") or site.rest.startswith("であろう"):
        return ""
    if following.surface in listed("after_na"):
        return "な"
    if following.surface in listed("after_da") or following.is_a("補助記号", "記号"):
        return "だ"
    # 静かでない町, 静かな町; but 学生でない人, 学生である人.
    head = next((token for token in site.before if token.end == copula.start), copula)
    adjectival = head.is_a("形状詞", "形状詞可能", "形状詞的", "サ変形状詞可能")
    return (
        "な"
        if adjectival and not following.is_a("助詞") and following.surface != "そう"
        else "である"
    )


def _is_adjective(token: Token) -> bool:
    # MeCab reads the よく of よくない as an adverb.
    adjectival = token.is_a("形容詞", "形容詞的") or token.lemma in ("たい", "らしい", "良く")
    return adjectival and token.surface.endswith("く")


def _adjective(token: Token) -> Forms:
    root = token.surface[:-1]
    plain = "いい" if root == "よ" else root + "い"
    return {
        "plain": plain,
        "past": root + "かった",
        "te": root + "くて",
        "ba": root + "ければ",
        "polite": plain + "です",
        "polite_past": root + "かったです",
    }


def _may_be_verb(site: Site) -> bool:
    """MeCab can cut 泳がなかった as a noun, が and なかった."""
    if site.back().surface != "が":
        return False
    words = [word for word, *_ in tokenize(site.back(2).surface + "ぐ")]
    return len(words) == 1 and words[0].conjugation == "五段-ガ行"


def _denies_existence(site: Site) -> bool:
    """金がない, 金のない人, ここにはない and 問題ない; not 高くもない or 見てはない."""
    previous, earlier = site.back(), site.back(2)
    if previous.surface in ("は", "も") and (
        earlier.surface in ("て", "で")
        or earlier.form.startswith("連用形")
        or earlier.lemma == "良く"
    ):
        return False
    if previous.is_a("助詞"):
        return previous.surface in listed("before_existence") and not _may_be_verb(site)
    # An adverb or an amount may come between: 金がもうない, 椅子が3つない.
    steps = 3 if earlier.is_a("数詞") else 2 if previous.is_a("副詞", "副詞可能") else 0
    if steps and site.back(steps).surface in ("が", "は", "も"):
        return site.back(steps + 1).surface != "で"
    # 休むことなく is "without resting".
    return previous.lemma in listed("bare_subjects") and site.ending != "なく"
