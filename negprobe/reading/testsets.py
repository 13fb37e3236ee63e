"""One of sacreBLEU's test sets may be named in place of a file."""

import os
import socket
from pathlib import Path

from negprobe.errors import NegprobeError, first_line
from negprobe.languages import Pair

_TIMEOUT_SECONDS = 30


def named_set(path: Path) -> str | None:
    """Give the test set that `path` names. A file of that name comes first."""
    # pathlib's exists() raises on a name that is too long.
    if str(path) == "-" or (os.path.exists(path) and not os.path.isdir(path)):  # noqa: PTH110, PTH112
        return None
    from sacrebleu.dataset import DATASETS

    # Some names have capitals, as wmt21/B does.
    return {name.lower(): name for name in DATASETS}.get(path.as_posix().lower())


def set_files(name: str, pair: Pair | None) -> tuple[Path, Path]:
    """Give the source and the first reference, downloaded to sacreBLEU's folder if need be."""
    from sacrebleu.dataset import DATASETS

    dataset = DATASETS[name]
    if str(pair) not in dataset.langpairs:
        cause = f"has no {pair}" if pair else "has a text for each pair"
        raise NegprobeError(
            f"the test set {name} {cause}; give --pair one of {', '.join(dataset.langpairs)}"
        )
    # sacreBLEU sets no timeout, so a network that drops packets would hang it.
    timeout = socket.getdefaulttimeout()
    socket.setdefaulttimeout(timeout or _TIMEOUT_SECONDS)
    try:
        source = dataset.get_source_file(str(pair))
        return Path(source), Path(dataset.get_reference_files(str(pair))[0])
    # It exits on a bad checksum or certificate, and lets its libraries' errors through.
    except (Exception, SystemExit) as error:
        cause = (
            "bad checksum or certificate" if isinstance(error, SystemExit) else first_line(error)
        )
        raise NegprobeError(
            f"can't get the test set {name} ({cause}); check the network, "
            "or set SACREBLEU to a folder that holds it"
        ) from error
    finally:
        socket.setdefaulttimeout(timeout)
