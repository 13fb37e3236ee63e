"""Splitting paragraphs into sentences."""

from collections.abc import Iterable, Iterator

from negprobe.languages import UNSPACED, has_words

_SAMPLE_CHARACTERS = 2_000
_QUOTATIVES = ("と", "って", "など", "を", "、")


def split_sentences(paragraphs: Iterable[str], language: str) -> Iterator[str]:
    from sentencex import segment

    for paragraph in paragraphs:
        # A line break in a cell ends no sentence, and the splitter can't take half a character.
        text = " ".join(paragraph.encode(errors="replace").decode().split())
        sentences: list[list[str]] = []
        for piece in filter(None, map(str.strip, segment(language, text))):
            # The splitter cuts 「行かない。」と言った。 after the quotation.
            follows_quotation = sentences and sentences[-1][-1].endswith(("」", "』"))
            if follows_quotation and piece.startswith(_QUOTATIVES):
                sentences[-1].append(piece)
            else:
                sentences.append([piece])
        yield from map("".join, sentences)


def is_paragraph(line: str, language: str) -> bool:
    """Short lines such as "No. Thank you." are what sentence corpora hold too."""
    if len(line) < (40 if language in UNSPACED else 100):
        return False
    return sum(map(has_words, split_sentences([line[:_SAMPLE_CHARACTERS]], language))) > 1
