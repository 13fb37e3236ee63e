"""The affirmative forms of a verb, from the stem that it has before ない or ず."""

from negprobe_perturbations.japanese import listed
from negprobe_perturbations.japanese.endings import Form
from negprobe_perturbations.japanese.site import Token

# A godan verb's last kana before ない; then before ます, at the end, before ば, and in the past.
_GODAN = {
    "か": ("き", "く", "け", "いた"),  # 書く
    "が": ("ぎ", "ぐ", "げ", "いだ"),  # 泳ぐ
    "さ": ("し", "す", "せ", "した"),  # 話す
    "た": ("ち", "つ", "て", "った"),  # 待つ
    "な": ("に", "ぬ", "ね", "んだ"),  # 死ぬ
    "ば": ("び", "ぶ", "べ", "んだ"),  # 遊ぶ
    "ま": ("み", "む", "め", "んだ"),  # 読む
    "ら": ("り", "る", "れ", "った"),  # 帰る
    "わ": ("い", "う", "え", "った"),  # 買う
}
_ICHIDAN_ENDS = "いきぎじちにひびみりえけげせぜてでねへべめれ"

Forms = dict[Form, str]


def verb_forms(verb: Token) -> Forms | None:
    """The spelling is the sentence's own, which a lemma's may not be: 帰る is filed as 返る."""
    root, last = verb.surface[:-1], verb.surface[-1]
    if not verb.potential:
        if verb.lemma.endswith(("為る", "する")) and last in "しせさ":
            # しない, せず, 愛さない
            return _forms(root + "し", root + "する", root + "すれ", root + "した")
        if verb.lemma == "来る" and last in "来こ":
            ki, ku = ("き", "く") if last == "こ" else ("来", "来")
            return _forms(ki, ku + "る", ku + "れ", ki + "た")
        if verb.lemma.endswith("ずる") and last == "ぜ":
            return ichidan(root + "じ")  # 感ぜず
    if verb.lemma == "知る" and last == "ら":
        return ichidan(root + "ってい")  # The opposite of 知らない is 知っている.
    if last == "ん" and verb.form.startswith("未然形"):
        last = "ら"  # 分かんない
    if last in _GODAN and root:
        return _godan(root, last, verb.lemma)
    if last in _ICHIDAN_ENDS or "一" <= last <= "鿿":
        return ichidan(verb.surface)
    return None


def ichidan(stem: str) -> Forms:
    return _forms(stem, stem + "る", stem + "れ", stem + "た")


def aru() -> Forms:
    return _godan("あ", "ら", "有る")


def imperative(verb: Token) -> str | None:
    """From the dictionary form, which is what prohibitive な follows: 騒ぐな, 騒げ."""
    root, last = verb.surface[:-1], verb.surface[-1]
    if verb.lemma == "為る":
        return "しろ"
    if verb.lemma == "来る":
        return "来い" if root == "来" else "こい"
    if last == "る":
        if verb.lemma == "呉れる":
            return root
        # Only the dictionary can tell 切る (切れ) from 着る (着ろ).
        return root + ("れ" if verb.conjugation.startswith("五段") else "ろ")
    return next((root + e for _, u, e, _ in _GODAN.values() if u == last), None)


def _godan(root: str, last: str, lemma: str) -> Forms:
    stem, plain, e, past = _GODAN[last]
    if lemma.endswith(tuple(listed("like_iku"))):
        past = "った"
    elif lemma in listed("keeps_u"):
        past = "うた"
    forms = _forms(root + stem, root + plain, root + e, root + past)
    if lemma in listed("honorific"):
        forms |= {"polite": root + "います", "polite_past": root + "いました"}
    return forms


def _forms(stem: str, plain: str, conditional: str, past: str) -> Forms:
    return {
        "plain": plain,
        "past": past,
        "te": past[:-1] + ("で" if past.endswith("だ") else "て"),
        "ba": conditional + "ば",
        "stem": stem,
        "polite": stem + "ます",
        "polite_past": stem + "ました",
    }
