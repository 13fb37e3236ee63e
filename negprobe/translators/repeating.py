"""Asking a translator for the same sentences again, to see how much it varies by chance."""

from collections.abc import Iterable

from negprobe.errors import first_line, recording_warnings, warn
from negprobe.protocols import Progress, Translation
from negprobe.reading.text import cleaned_translations
from negprobe.screening import Screen, screened
from negprobe.translators.cache.translator import CachedTranslator


def may_vary(translator: CachedTranslator) -> bool:
    """Whether a sentence might get another translation if it were asked for again.

    A translator that declares nothing is trusted only if negprobe has hashed all that decides its
    translations, as with a model's folder or a file of translations.
    """
    declared: bool | None = translator.info.deterministic
    return not (translator.is_identified if declared is None else declared)


def translate_again(
    translator: CachedTranslator, sentences: Iterable[str], screen: Screen, progress: Progress
) -> dict[str, Translation] | None:
    """Ask past the first answers. A failure is a warning and gives None, so that no run is lost."""
    try:
        answers = translator.asking_again().translate_all(
            sentences, lambda _, *amounts: progress("Translating a sample again", *amounts)
        )
    except Exception as error:  # A user's function may raise anything.
        # A program's log may hold a key, so the warning is shown but not saved with the run.
        with recording_warnings():
            warn(f"the noise floor could not be measured: {first_line(error)}")
        return None
    return screened(cleaned_translations(answers), screen)
