"""From what a chat model wrote to a translation and its status. docs/chat.md has the rules."""

from negprobe.languages import Pair
from negprobe.protocols import Translation
from negprobe.translators.chat.reasoning import after_reasoning
from negprobe.translators.chat.remarks import has_remark
from negprobe.translators.chat.wrapping import unwrapped


def read_answer(source: str, answer: str, is_whole: bool, pair: Pair) -> Translation:
    """Take off reasoning and wrapping. An unusable answer keeps its text, for users to read."""
    said = after_reasoning(answer, source)
    if said is None:
        return Translation("", "truncated")
    text = unwrapped(source, said, pair)
    line = " ".join(filter(None, map(str.strip, text.splitlines())))
    if not is_whole:
        return Translation(line, "truncated")
    return Translation(line, "wrong_language" if has_remark(source, text, pair) else "ok")
