"""Finding dropped and added negation in any system's output, with no perturbation."""

from dataclasses import asdict, dataclass

import pandas as pd

from negprobe.analysis.quality import score_translations
from negprobe.analysis.verdicts import verdict_by_counting
from negprobe.errors import NegprobeError, warn
from negprobe.languages import Pair, has_words
from negprobe.plugins import detect_all, load_detector
from negprobe.protocols import Detection, Detector, Judge
from negprobe.reading.inputs import Sentences, read_parallel
from negprobe.reading.text import empty
from negprobe.reading.tokenised import detokenised
from negprobe.screening import Screen


@dataclass(frozen=True, eq=False)
class Audit:
    lines: pd.DataFrame
    """One row a line: its number, verdict, both counts, both lists of cues and both texts."""
    quality: pd.DataFrame | None
    """chrF and BLEU of the lines with a negated source and of the others, given a reference."""

    @property
    def suspects(self) -> pd.DataFrame:
        """The dropped and added lines, worst first.

        A changed polarity comes before a changed count, then a drop before an addition, then the
        larger difference, then the shorter source, which leaves less room for rephrasing.
        """
        lines = self.lines[self.lines.verdict.isin(["dropped", "added"])]
        keys = pd.DataFrame(
            {
                "same_polarity": (lines.source_count > 0) & (lines.translation_count > 0),
                "added": lines.verdict == "added",
                "difference": -(lines.source_count - lines.translation_count).abs(),
                "length": lines.source.str.len(),
            }
        )
        return lines.loc[keys.sort_values(list(keys.columns)).index]


def audit(
    source: Sentences,
    translation: Sentences,
    *,
    pair: str,
    reference: Sentences | None = None,
    detector: str | Detector = "default",
    judge: Judge | None = None,
    encoding: str | None = None,
) -> Audit:
    """Compare the negations of each source line and its translation.

    Each text is a list, a DataFrame or the `Path` of a file; the source and the reference may also
    name a sacreBLEU test set. `detector` reads the side that is not English, or the translation if
    neither is. `judge` gives the verdicts in place of counting cues.
    Texts that are swapped or out of step are refused.
    """
    languages = Pair.parse(pair)
    into_english = languages.target == "en"
    read_source = load_detector(detector if into_english else "default", languages.source)
    read_target = load_detector("default" if into_english else detector, languages.target)
    given = [translation] if reference is None else [translation, reference]
    sources, translations, *references = read_parallel(source, given, languages, encoding)
    if references and not any(map(str.strip, references[0].sentences)):
        raise empty(references[0].name)

    source_texts = list(detokenised(sources.sentences, languages.source))
    target_texts = list(detokenised(translations.sentences, languages.target))
    before = list(detect_all(read_source, source_texts))
    after = list(detect_all(read_target, target_texts))
    pairs = list(zip(source_texts, target_texts, strict=True))
    verdicts = judge.judge(pairs) if judge else list(map(verdict_by_counting, before, after))
    if len(verdicts) != len(pairs):
        raise NegprobeError(f"the judge gave {len(verdicts)} verdicts for {len(pairs)} lines")
    statuses = Screen(languages).statuses(pairs)
    lines = pd.DataFrame(
        {
            "line": range(1, len(pairs) + 1),
            "verdict": [
                verdict if status == "ok" else "unusable"
                for verdict, status in zip(verdicts, statuses, strict=True)
            ],
            "source_count": [detection.count for detection in before],
            "translation_count": [detection.count for detection in after],
            "source_cues": list(map(_cue_texts, before)),
            "translation_cues": list(map(_cue_texts, after)),
            "source": source_texts,
            "translation": target_texts,
        }
    )
    if blank := int((lines.source.map(has_words) & ~lines.translation.map(has_words)).sum()):
        warn(f"{blank:,} lines have an empty translation; their negations are called dropped")
    if unusable := sum(status != "ok" for status in statuses):
        warn(f"{unusable:,} lines are no translation, such as an error message, a copy or a loop")
    if not references:
        return Audit(lines, None)
    wanted = list(detokenised(references[0].sentences, languages.target))
    return Audit(lines, _quality(lines.assign(reference=wanted), languages.target))


def _cue_texts(detection: Detection) -> list[str]:
    return [cue.text for cue in detection.cues if cue.kind != "idiom"]


def _quality(lines: pd.DataFrame, language: str) -> pd.DataFrame:
    """The comparison of Hossain et al. (2020). A group with no line has no row."""
    negated = lines.source_count > 0
    return pd.DataFrame(
        {
            "sentences": name,
            **asdict(score_translations(list(part.translation), list(part.reference), language)),
        }
        for name, part in [("negated", lines[negated]), ("other", lines[~negated])]
        if len(part)
    )
