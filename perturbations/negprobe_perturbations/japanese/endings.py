"""Which form of its predicate a negative ending stands for."""

from typing import Literal, NamedTuple

from negprobe_perturbations.japanese import listed
from negprobe_perturbations.japanese.site import Site

Form = Literal["plain", "past", "te", "ba", "stem", "polite", "polite_past"]


class Ending(NamedTuple):
    form: Form
    end: int
    """Where the text that the affirmative replaces stops."""
    suffix: str = ""


def read_ending(site: Site) -> Ending | None:
    end, following = site.cue.end, site.ahead()
    match site.ending:
        case "ません" | "ありません" | "ございません":
            if site.rest.startswith("でした"):
                return Ending("polite_past", end + 3)  # 行きませんでした, 行きました
            # 行きませんでしょう and 行きませんで have no everyday affirmative.
            return None if following.surface.startswith("で") else Ending("polite", end)
        case "ない" | "ぬ" | "ん":
            return _after_nai(site)
        case "なかっ" if site.rest.startswith("たです"):
            return Ending("polite_past", end + 3)  # 行かなかったです, 行きました
        case "なかっ" if site.rest.startswith("た"):
            return Ending("past", end + 1)  # 行かなかったら, 行ったら
        case "なけれ" | "ね" if following.surface == "ば":
            return Ending("ba", following.end)  # 行かなければ, 行けば
        case "なく":
            return _after_naku(site)
        case "なさ" if following.surface == "そう" and not site.back().is_a("形容詞"):
            return Ending("stem", end)  # 行かなさそう, 行きそう
        case "ず":
            return _after_zu(site)
    return None


def _after_nai(site: Site) -> Ending | None:
    following = site.ahead()
    if following.surface == "です":
        return Ending("polite", following.end)  # 行かないです, 行きます
    if following.surface == "で" and site.ahead(2).lemma != "有る":
        spared = not listed("spared").isdisjoint([site.ahead(2).lemma, site.ahead(3).lemma])
        return None if spared else Ending("te", following.end)  # 行かないで, 行って
    # 知らんかった is a past in dialect.
    return None if site.rest.startswith("かっ") else Ending("plain", site.cue.end)


def _after_naku(site: Site) -> Ending | None:
    following = site.ahead()
    if following.surface == "て":
        spared = not listed("spared").isdisjoint([site.ahead(2).lemma, site.ahead(3).lemma])
        return None if spared else Ending("te", following.end)  # 行かなくて, 行って
    if following.lemma == "成る" and site.inside[0].is_a("助動詞"):
        return Ending("plain", site.cue.end, "ように")  # 行かなくなる, 行くようになる
    if following.is_a("読点"):
        return Ending("stem", site.cue.end)  # 金がなく、 金があり、
    return None


def _after_zu(site: Site) -> Ending | None:
    following = site.ahead()
    if following.surface == "に":
        spared = site.ahead(2).lemma in listed("spared") or site.ahead(2).surface == "は"
        return None if spared else Ending("te", following.end)  # 見ずに, 見て
    if following.is_a("読点"):
        return Ending("stem", site.cue.end)  # 行かず、 行き、
    # 傘を持たず出かけた, 傘を持って出かけた; but not 行かずとも or 行かずじまい.
    goes_on = following.is_a(
        "名詞", "代名詞", "動詞", "形容詞", "形状詞", "副詞", "連体詞", "接頭辞"
    )
    is_free = following.lemma not in listed("spared")
    return Ending("te", site.cue.end) if goes_on and is_free else None
