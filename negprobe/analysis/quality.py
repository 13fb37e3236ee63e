"""chrF and BLEU, by sacreBLEU."""

from collections.abc import Sequence
from dataclasses import dataclass

from sacrebleu.metrics import BLEU, CHRF

# Those that need no download and no further package.
TOKENIZERS = ("13a", "intl", "char", "zh", "ja-mecab", "none")


@dataclass(frozen=True)
class Quality:
    lines: int
    chrf: float
    bleu: float
    chrf_signature: str
    bleu_signature: str


def score_translations(
    translations: Sequence[str],
    references: Sequence[str],
    language: str,
    tokenize: str | None = None,
) -> Quality:
    # sacreBLEU would silently cut the longer list.
    if len(translations) != len(references):
        raise ValueError(f"{len(translations)} translations for {len(references)} references")
    # The target language selects BLEU's tokenizer: ja-mecab, zh, or else 13a.
    chrf, bleu = CHRF(), BLEU(tokenize=tokenize, trg_lang=language, force=True)
    return Quality(
        len(translations),
        chrf.corpus_score(translations, [references]).score,
        bleu.corpus_score(translations, [references]).score,
        str(chrf.get_signature()),
        str(bleu.get_signature()),
    )
