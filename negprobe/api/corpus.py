"""The cues of a training corpus, which an explained check sets beside its failures."""

import json
import os
from pathlib import Path
from typing import Any, TypeAlias

from negprobe.api.audit import audit
from negprobe.audits.record import AuditRecord
from negprobe.checks.causes import CorpusCue, CorpusCues
from negprobe.errors import NegprobeError, first_line, recording_warnings
from negprobe.files import user_path
from negprobe.languages import Pair, descriptions
from negprobe.plugins import DetectorChoice
from negprobe.protocols import Progress
from negprobe.reporting.audit_files import LAYOUT, manifest
from negprobe.runs.folders import kind_in
from negprobe.runs.formats import validated

TrainingCorpus: TypeAlias = str | os.PathLike[str] | AuditRecord


def read_corpus_cues(
    corpus: TrainingCorpus,
    pair: Pair,
    detector: DetectorChoice,
    encoding: str | None,
    progress: Progress,
) -> CorpusCues:
    """`corpus` is an audit, its folder, or parallel text, which is audited by counting.

    `detector` is the check's, and so the target language's.
    """
    if isinstance(corpus, AuditRecord):
        return _cues_of(manifest(corpus), pair)
    path = user_path(corpus)
    if path.name == LAYOUT.manifest or path.is_dir():
        return _saved_cues(path if path.is_dir() else path.parent, pair)
    target = descriptions.described(pair.target)
    # The corpus's faults are no caveats of the score, so the check doesn't keep them.
    with recording_warnings():
        try:
            result = audit(
                table=path,
                pair=str(pair),
                judge="rules",
                # An audit into English gives its detector the source.
                detector="default" if pair.target == "en" else detector,
                training=True,
                encoding=encoding,
                progress=progress,
            )
        except NegprobeError as error:
            raise NegprobeError(
                f"--corpus: {error} (for other flags, save it with negprobe audit --out, "
                "and give that folder)"
            ) from error
    # The check must go by its own language file again, if the audit has loaded another.
    descriptions.use(target)
    return _cues_of(manifest(result), pair)


def _saved_cues(folder: Path, pair: Pair) -> CorpusCues:
    if kind_in(folder) != "audit":
        raise NegprobeError(f"{folder} holds no audit; give --corpus one, or a file of pairs")
    try:
        return _cues_of(json.loads((folder / LAYOUT.manifest).read_bytes()), pair)
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise NegprobeError(
            f"the audit in {folder} has no table of cues that can be read ({first_line(error)}); "
            "audit the corpus again"
        ) from error


def _cues_of(saved: dict[str, Any], pair: Pair) -> CorpusCues:
    """A corpus serves in both directions, since its cues go by their language."""
    audited = saved["settings"]["pair"]
    if audited not in (str(pair), f"{pair.target}-{pair.source}"):
        raise NegprobeError(f"--corpus is an audit of {audited}; give one of {pair}")
    if len(saved["rates"]) > 1:
        raise NegprobeError("--corpus is an audit of several systems; give one of a corpus")
    cues = [{key: cue[key] for key in CorpusCue.__annotations__} for cue in saved["cues"]]
    found = {"name": saved["source"], "signature": saved["signature"], "cues": cues}
    return validated(CorpusCues, found, LAYOUT.manifest)
