from typing import Annotated

from rich.filesize import decimal
from typer import Argument, Option

from negprobe.cli.terminal import printable
from negprobe.errors import NegprobeError, unknown
from negprobe.files import cache_folder


def cache(
    action: Annotated[
        str, Argument(help="show, or clear to delete what models answered.")
    ] = "show",
    key: Annotated[str | None, Argument(help="Clear only this translator's or judge's.")] = None,
    everything: Annotated[
        bool, Option("--all", help="Also clear converted models and Sockeye environments.")
    ] = False,
) -> None:
    """Show or clear the cache of translations, judges' answers and converted models."""
    from negprobe.translators.cache import upkeep

    if action not in {"show", "clear"}:
        raise unknown("action", action, ["show", "clear"])
    clear = action == "clear"
    if (key and everything) or (not clear and (key or everything)):
        raise NegprobeError("give negprobe cache clear, with a key, with --all or with neither")
    if key:
        upkeep.forget(key)
    elif clear:
        upkeep.clear(everything)
    translators = upkeep.translators()
    print(printable(f"Cache: {cache_folder()}"))
    for part, size in upkeep.sizes().items():
        if size or part == upkeep.ANSWERS:
            print(f"  {part}: {decimal(size)}")
    for known, signature, count in translators:
        print(printable(f"{known}  {count:>9,} {upkeep.contents(signature):<12}  {signature}"))
