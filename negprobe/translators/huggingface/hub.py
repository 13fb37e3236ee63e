"""Fetching a checkpoint from the Hugging Face hub into its local cache."""

from contextlib import nullcontext
from pathlib import Path

from huggingface_hub import hf_hub_download, snapshot_download
from huggingface_hub.utils.tqdm import disable_progress_bars

from negprobe.errors import NegprobeError, first_line, suggestion
from negprobe.translators.catalogue import catalogue
from negprobe.translators.model_files import is_decoder_only, require_seq2seq

_FILES = ["*.json", "*.spm", "*.model", "*.jinja", "merges.txt", "*.safetensors"]


class DownloadError(NegprobeError):
    def __init__(self, name: str, reason: str) -> None:
        known = ["builtin", *(entry.model for entry in catalogue().pairs.values())]
        # A hub name is often typed without its owner.
        whole = [model for model in known if model.lower().endswith(f"/{name.lower()}")]
        hint = "" if name in known else suggestion(whole[0] if whole else name, whole or known)
        super().__init__(
            f"the model {name!r}{hint} is not a folder and could not be downloaded ({reason}); "
            "check the name and the network, or pass --model builtin"
        )
        self.reason = reason


def download(name: str) -> Path:
    """Fetch a checkpoint's data files, with its weights in one format, and give their folder."""
    try:
        # This request has a time limit, and spares downloading a model of another kind.
        folder = Path(hf_hub_download(name, "config.json")).parent
        if not is_decoder_only(folder, name):
            require_seq2seq(folder, name)
        # With the weights there, the bars would only announce that nothing is fetched.
        is_there = any(folder.glob("*.safetensors")) or any(folder.glob("*.bin"))
        with disable_progress_bars() if is_there else nullcontext():
            _fetch(name, folder)
    except NegprobeError:
        raise
    except Exception as error:  # the hub client passes on its HTTP library's exceptions
        raise DownloadError(name, first_line(error.__cause__ or error)) from error
    return folder


def _fetch(name: str, folder: Path) -> None:
    commit = folder.name  # the cache names a snapshot's folder so
    snapshot_download(name, revision=commit, allow_patterns=_FILES, ignore_patterns=["*/*"])
    if not any(folder.glob("*.safetensors")):
        snapshot_download(name, revision=commit, allow_patterns=["pytorch_model*.bin"])
