"""What a negator is when no construction or listed word accounts for it."""

from negprobe.protocols import CueKind
from negprobe_detectors.chinese.sentence import Mark, Sentence, Word, listed

NEGATORS = "不没无非别未勿毋甭莫否"
_RELIABLE = frozenset("不没无未勿毋甭")
"""These negate unless listed. The others are more often part of a name or an unrelated word."""


def classify(sentence: Sentence, position: int) -> Mark:
    word = sentence.word_at(position)
    kind = _kind(sentence, word, position)
    if kind in ("idiom", "lexical"):
        return Mark(word.start, word.end, kind)
    return Mark(position, position + (2 if sentence.text.startswith("没有", position) else 1), kind)


def _kind(sentence: Sentence, word: Word, position: int) -> CueKind:
    negator = sentence.text[position]
    # 一言不发, 一无所知, 无忧无虑: one negation, however many negators spell it.
    if len(word.text) == 4 and word.tag == "i" and not _RELIABLE.isdisjoint(word.text):
        return "lexical"
    if word.text in listed("negative.lexical"):
        return "lexical"
    match negator:
        case "不":
            return "affixal" if _heads(sentence, position, "affixal") else "clausal"
        case "无" | "未":
            # 无用 and 未婚 are derived words; 无法, 毫无 and 尚未 negate the clause.
            derived = word.start == position < word.end - 1
            return "affixal" if derived and not _heads(sentence, position, "clausal") else "clausal"
        case "非":
            return _fei(sentence, word, position)
        case "别":
            return "clausal" if _prohibits(sentence, word, position) else "idiom"
        case "莫":
            return "clausal" if _is_literary_dont(sentence, word, position) else "idiom"
        case "否":
            # 是否 asks, 否则 is "otherwise", and 否认 is an ordinary verb, like "deny".
            return "idiom"
    return "clausal"


def _heads(sentence: Sentence, position: int, name: str) -> bool:
    """Say whether a word of the named list starts here."""
    words = listed(f"negative.{name}")
    return any(sentence.text[position : position + size] in words for size in (2, 3, 4))


def _fei(sentence: Sentence, word: Word, position: int) -> CueKind:
    before = sentence.text[position - 1 : position] if position else ""
    # 并非如此, 而非; in 合并|非营利组织 the 并 belongs to another word.
    if (
        before + "非" in listed("negative.clausal")
        and len(sentence.word_before(position).text) == 1
    ):
        return "clausal"
    if sentence.text[position + 1 : position + 3] in listed("context.african_affairs"):
        return "idiom"
    # 南非, 是非, 索非亚, and 非 left over at the end of a name.
    if word.start < position or not sentence.clause_after(position + 1) or _in_name(sentence, word):
        return "idiom"
    # 这非我所愿 negates the clause; 非正式 and 非会员 only the word.
    return "clausal" if sentence.word_at(position + 1).tag == "r" else "affixal"


def _prohibits(sentence: Sentence, word: Word, position: int) -> bool:
    """别走 and 千万别动 forbid; 特别, 性别 and 别列佐夫斯基 don't."""
    lead = sentence.text[word.start : position]
    if lead and lead not in listed("context.before_negator"):
        return False
    # The suffix "by kind" in a word that the dictionary lacks: 型别.
    before, after = sentence.word_at(position - 1), sentence.word_at(position + 1)
    stray_noun = len(before.text) == 1 and before.tag in ("n", "k")
    if word.text == "别" and stray_noun and after.tag[0] in "xu":
        return False
    return not _in_name(sentence, word)


def _is_literary_dont(sentence: Sentence, word: Word, position: int) -> bool:
    """莫 is mostly a surname or a syllable of a name (莫迪); 切莫 and 莫要 are not."""
    # 莫生气 and 闲人莫入 forbid; in 吉列尔莫说 it ends the name of whoever speaks.
    if sentence.text.startswith(tuple(listed("context.after_literary_dont")), position + 1):
        before = sentence.word_before(position).text
        return not before or before.endswith("人") or before in listed("context.before_negator")
    if _heads(sentence, position, "clausal"):
        return word.start == position and not _in_name(sentence, word)
    return sentence.text[max(0, position - 1) : position + 1] in listed("negative.clausal")


def _in_name(sentence: Sentence, word: Word) -> bool:
    """Whether a word starts a foreign name (别林斯基), or is a stray syllable of an unknown one."""
    if len(word.text) > 1:
        return len(word.text) > 2 and word.text[1] in listed("context.name_syllables")
    before, after = sentence.word_at(word.start - 1), sentence.word_at(word.end)
    return (
        "·" in (before.text, after.text)
        or after.text in listed("context.name_syllables")
        or (after.text[:1] in listed("context.name_syllables") and after.tag.startswith("nr"))
    )
