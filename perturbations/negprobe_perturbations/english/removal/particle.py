"""Deletes "not", or a control's word, and mends or declines what that would break."""

from negprobe_perturbations.english.removal.site import Site, is_stop, listed, with_article_mended


def is_elliptical(site: Site) -> bool:
    """In "If not, call me" and "most, if not all", "not" stands for a clause and can't go.

    Before a participle or the like it can: "If not used, it expires."
    """
    if site.previous != "if":
        return False
    is_predicate = site.next.endswith("ed") or site.next in listed("after_reduced_if")
    return is_stop(site.next) or not is_predicate


def join_words(words: list[str], gap: int) -> str | None:
    """Join the words around a deletion: "a [not] unusual case" gives "an unusual case"."""
    left, right = " ".join(words[:gap]), " ".join(words[gap:])
    if not (left and right):
        return left + right
    return with_article_mended(f"{left} ", right)
