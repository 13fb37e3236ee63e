"""Negative words that are names or terms, which their capitals and neighbours give away."""

from negprobe.protocols import Span
from negprobe.wordlists import WordLists


class Names:
    def __init__(self, lists: WordLists) -> None:
        self._words = {name: lists.listed(f"names.{name}") for name in lists["names"]}

    def is_name(self, text: str, words: list[str], spans: list[Span], index: int) -> bool:
        """Say whether the one-word cue at `index` names something, and so denies nothing."""

        def written(at: int) -> str:
            return text[slice(*spans[at])] if 0 <= at < len(spans) else ""

        if not written(index)[0].isupper() or words[index] not in self._words["cues"]:
            return False
        before, after = written(index - 1), written(index + 1)
        # the NOT operator; IS NOT NULL and do NOT enter are negations.
        if written(index).isupper():
            # Join the terms with AND, OR or NOT.
            nearby = {written(at) for at in range(index - 4, index + 5)}
            if nearby >= {"AND", "OR"} and not text.isupper():
                return True
            return before.lower() in self._words["articles"] and (
                after.lower() in self._words["logic_nouns"]
            )
        # Dr. No, Mrs No
        if (written(index - 2) if before == "." else before) in self._words["titles"]:
            return True
        # Senator No Tae-su spoke; but a headline has capitals throughout: Senator No Longer Runs.
        if before in self._words["offices"]:
            return after[:1].isupper() and _has_plain_word(text)
        # She bought a Nothing Phone; but a No Smoking sign forbids.
        return (
            words[index] not in ("no", "not")
            and before in self._words["articles"]
            and after.istitle()
            and _has_plain_word(text)
        )


def _has_plain_word(text: str) -> bool:
    """Title case leaves only short words in lower case."""
    return any(word.islower() and len(word.strip(".,")) > 4 for word in text.split())
