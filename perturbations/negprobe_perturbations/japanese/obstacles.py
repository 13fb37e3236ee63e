"""What would leave a Japanese sentence ungrammatical once its negation is gone."""

from collections.abc import Sequence

from negprobe_perturbations.japanese import listed
from negprobe_perturbations.japanese.predicates import copula_before
from negprobe_perturbations.japanese.site import Site, Token


def find_obstacle(site: Site) -> str | None:
    """Give the reason to skip this cue, if there is one."""
    if _is_fixed(site):
        return "fixed_expression"
    if _has_concord_item(site):
        return "concord_item"
    # 犬ではなく猫だ: the second half corrects the first.
    if site.ending == "なく" and copula_before(site) and site.ahead(2).surface != "も":
        return "contrast"
    return None


def _is_fixed(site: Site) -> bool:
    previous, earlier = site.back(), site.back(2)
    written = site.text[: site.cue.start]
    if site.rest.startswith(tuple(listed("after_negative"))):
        return True
    # Before a noun, the old endings survive in set phrases only: 思わぬ客, 招かれざる客, 知らん顔.
    following = site.ahead()
    modifies = following.is_a("名詞", "接頭辞", "接尾辞", "形状詞", "形容詞", "連体詞")
    if site.ending in ("ぬ", "ざる", "ん") and modifies and not following.is_a("助動詞語幹"):
        return True
    if any(
        phrase in site.text[max(0, site.cue.start - len(phrase) + 1) : site.cue.start + len(phrase)]
        for phrase in listed("frozen")
    ):
        return True
    # 入ってはいけない, 見てはならない, 行くわけにはいかない
    if previous.surface in listed("forbidding"):
        lead = written.removesuffix(previous.surface)
        if previous.surface == "いけ" or lead.endswith(tuple(listed("before_forbidding"))):
            return True
    if previous.lemma in listed("negative_verbs"):
        return True
    if site.inside[0].lemma not in ("無い", "有る", "御座る"):
        return False
    if written.endswith(tuple(listed("before_fixed_nai"))):
        return True
    if copula_before(site):
        return False
    subject = earlier if previous.is_a("助詞") else previous
    return subject.lemma in listed("never_there")


def _has_concord_item(site: Site) -> bool:
    """Looks back to the start of the sentence, as no clause boundary can be told for certain."""
    stops = [index for index, token in enumerate(site.before) if token.is_a("句点")]
    tokens = site.before[stops[-1] + 1 if stops else 0 :]
    phrases = tuple(listed("concord_phrases"))
    for index, token in enumerate(tokens):
        rest = tokens[index + 1 :]
        following = rest[0].surface if rest else ""
        if (
            token.lemma in listed("concord")
            or site.text.startswith(phrases, token.start, site.cue.start)
            or _is_bound_by_mo(token, rest)
            # ほとんど見えない, but ほとんどの人; 彼ほど高くない
            or (token.lemma == "殆ど" and following != "の")
            or (token.surface in ("ほど", "程") and token.is_a("助詞"))
            # とても信じられない is "can't possibly"; とても高い is "very".
            or (token.lemma == "迚も" and not (rest and rest[0].is_a("形容詞", "形状詞")))
        ):
            return True
    return False


def _is_bound_by_mo(token: Token, rest: Sequence[Token]) -> bool:
    """誰も, どこにも, どの本も, 何の意味も, 一度も."""
    if token.lemma not in listed("question_words") and token.surface not in listed("one"):
        return False
    # 何度も is "many times", with or without a negation.
    if token.lemma == "何" and rest and rest[0].is_a("助数詞", "助数詞可能"):
        return False
    for word in rest[:4]:
        if word.surface == "も":
            return True
        if word.surface in ("か", "が", "を", "は") or word.is_a("動詞", "補助記号"):
            break
    return False
