"""Fetching a checkpoint from the Hugging Face hub into its local cache."""

from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path

from huggingface_hub import hf_hub_download, snapshot_download
from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError
from huggingface_hub.utils.tqdm import disable_progress_bars

from negprobe.errors import NegprobeError, suggestion
from negprobe.translators.catalogue import catalogue
from negprobe.translators.huggingface import failures
from negprobe.translators.model_files import (
    ADAPTER_CONFIG,
    is_ctranslate2_config,
    is_decoder_only,
    read_json,
    require_seq2seq,
    shard_names,
)

_FILES = ["*.json", "*.spm", "*.model", "*.jinja", "merges.txt"]
_LOG_IN = "run `hf auth login` or set HF_TOKEN"


class DownloadError(NegprobeError):
    def __init__(self, message: str, reason: str) -> None:
        super().__init__(message)
        self.reason = reason


def download(name: str) -> Path:
    """Fetch a model's data files, with its weights in one format, and give their folder.

    NAME@REVISION names a branch, a tag or a commit.
    """
    repository, pinned, revision = name.partition("@")
    if pinned and not revision:
        raise NegprobeError(f"the model {name!r} has nothing after @; give a branch, tag or commit")
    try:
        folder = _fetch_config(repository, revision or None)
        # With the weights there, the bars would only announce that nothing is fetched.
        with disable_progress_bars() if _has_weights(folder) else nullcontext():
            _fetch(repository, folder)
    except NegprobeError:
        raise
    except Exception as error:  # the hub client passes on its HTTP library's exceptions
        raise _explained(error, repository, revision) from error
    return folder


def _fetch_config(repository: str, revision: str | None) -> Path:
    """This request has a time limit, and spares downloading a model of another kind."""
    try:
        file = Path(hf_hub_download(repository, "config.json", revision=revision))
    except EntryNotFoundError as error:
        is_unreachable = isinstance(error, LocalEntryNotFoundError)
        with suppress(EntryNotFoundError):
            adapter = hf_hub_download(
                repository, ADAPTER_CONFIG, revision=revision, local_files_only=is_unreachable
            )
            return Path(adapter).parent
        raise
    is_converted = is_ctranslate2_config(read_json(file, repository))
    if not is_converted and not is_decoder_only(file.parent, repository):
        require_seq2seq(file.parent, repository)
    return file.parent


def _fetch(repository: str, folder: Path) -> None:
    commit = folder.name  # the cache names a snapshot's folder so
    fetch = partial(snapshot_download, repository, revision=commit, ignore_patterns=["*/*"])
    fetch(allow_patterns=_FILES)
    # Many repositories hold the weights twice, as in Mistral's consolidated.safetensors.
    shards = shard_names(folder / "model.safetensors.index.json")
    for patterns in [
        ["model.safetensors", "adapter_model.safetensors", *shards],
        ["pytorch_model*.bin", "adapter_model.bin"],
        ["model.bin", "*vocabulary.txt"],
    ]:
        fetch(allow_patterns=patterns)
        if _has_weights(folder):
            break


def _has_weights(folder: Path) -> bool:
    return any(folder.glob("*.safetensors")) or any(folder.glob("*.bin"))


def _explained(error: Exception, name: str, revision: str) -> DownloadError:
    reason = failures.download_failure(error)
    if reason == failures.GATED:
        return DownloadError(
            f"the model {name!r} is gated; accept its terms on its page at the Hugging Face hub, "
            f"then {_LOG_IN}, with a token that may read gated models",
            reason,
        )
    if reason == failures.NO_REVISION:
        return DownloadError(
            f"the model {name!r} has no revision {revision or 'main'!r}; "
            "give one of its branches, tags or commits after @",
            reason,
        )
    remedies = {
        failures.NO_MODEL: f"check the name or, if it is private, {_LOG_IN}",
        failures.NO_CONFIG: "download its files, and give their folder",
    }
    remedy = remedies.get(reason, "check the name and the network, or pass --model builtin")
    known = ["builtin", *(entry.model for entry in catalogue().pairs.values())]
    # A hub name is often typed without its owner.
    whole = [model for model in known if model.lower().endswith(f"/{name.lower()}")]
    hint = "" if name in known else suggestion(whole[0] if whole else name, whole or known)
    return DownloadError(
        f"the model {name!r}{hint} is not a folder and could not be downloaded ({reason}); "
        + remedy,
        reason,
    )
