"""Why a download from the Hugging Face hub failed, in plain words."""

from huggingface_hub.errors import (
    EntryNotFoundError,
    GatedRepoError,
    HfHubHTTPError,
    LocalEntryNotFoundError,
    OfflineModeIsEnabled,
    RepositoryNotFoundError,
    RevisionNotFoundError,
)

from negprobe.errors import first_line

GATED = "it is gated"
NO_MODEL = "the hub shows no such model"
NO_REVISION = "no such revision"
NO_CONFIG = "it has no config.json"
_STATUSES = {
    401: "the hub did not accept the token",
    403: "the hub or a proxy refused access",
    429: "the hub has had too many requests",
}


def download_failure(error: BaseException) -> str:
    """Give a clause for an exception of the hub's client, such as "it is gated"."""
    # This one says only that the local cache could not stand in, and its cause says why it had to.
    is_wrapped = isinstance(error, LocalEntryNotFoundError)
    cause = error.__cause__ if is_wrapped else error
    # A token that isn't allowed to read gated models gets a plain 403, which says so.
    if isinstance(cause, GatedRepoError) or "public gated repositories" in str(cause):
        return GATED
    match cause:
        case RevisionNotFoundError():
            return NO_REVISION
        case RepositoryNotFoundError():
            return NO_MODEL
        case EntryNotFoundError():
            return NO_CONFIG
        case OfflineModeIsEnabled():
            return "HF_HUB_OFFLINE is set"
        case HfHubHTTPError():
            status = cause.response.status_code
            return f"{_STATUSES.get(status, 'the hub answered with an error')}, HTTP {status}"
    return first_line(error.__cause__ or error)
