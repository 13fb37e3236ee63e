"""The files that a plugin is made of, hashed without their location or line endings."""

import hashlib
import os
import re
import site
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.util import find_spec, resolve_name
from pathlib import Path

from negprobe.files import cache_folder, remembered_hash, text_hash

BUILT_IN = ("negprobe_detectors", "negprobe_perturbations")

_LARGEST_TEXT = 20_000_000
# A pattern also reads a file that this Python can't parse, and a false match costs nothing.
_IMPORT = re.compile(rb"(?:from +([\w.]+) +)?import +(\([^)]*\)|[\w, .*]+)")


class PluginFiles:
    """Collects the modules and packages that are the user's, with all that they import."""

    def __init__(self, plugin_module: str) -> None:
        self._home = plugin_module.partition(".")[0]
        self.hashes: dict[Path, str] = {}
        self._asked: dict[str, Path | None] = {}

    def is_library(self, module: str) -> bool:
        return self._locate(module) is None and module != "__main__" and self._is_known(module)

    def add(self, module: str) -> None:
        """A module of a package brings the whole package, data files included."""
        path = self._locate(module)
        if path is None or path in self.hashes:
            return
        files = {
            file.relative_to(path).as_posix(): file
            for file in (_package_files(path) if path.is_dir() else [path])
        }
        self.hashes[path] = text_hash(
            repr([(name, _file_hash(files[name])) for name in sorted(files)])
        )
        if path.name in BUILT_IN:
            self.add(BUILT_IN[0])  # the perturbations find their cues with the detectors
            return
        for file in files.values():
            if file.suffix == ".py":
                package = "" if path.is_dir() else module.rpartition(".")[0]
                for imported in _imports(file, package):
                    self.add(imported)

    def add_data(self, path: Path) -> bool:
        """Add the file that a plugin's text names, and say whether there is one."""
        is_file = os.path.isfile(path)  # noqa: PTH113 (pathlib's raises on a long text)
        if is_file and path.resolve() not in self.hashes:
            self.hashes[path.resolve()] = _file_hash(path)
        return is_file

    def _is_known(self, module: str) -> bool:
        """False for code that was run from a string, under a name that can't be imported."""
        top = module.partition(".")[0]
        return top in sys.stdlib_module_names or any(map(Path.exists, _places(top)))

    def _locate(self, module: str) -> Path | None:
        """The module's file, or the folder of its package. None for a library."""
        if module not in self._asked:
            self._asked[module] = self._search(module)
        return self._asked[module]

    def _search(self, module: str) -> Path | None:
        top, *rest = module.split(".")
        if top in {"", "__main__", "negprobe"}:
            return None
        for place in _places(top):
            if _is_installed(place) and not self._is_plugin_distribution(top):
                return None
            # A folder without __init__.py may hold anything, so only the named module counts.
            for part in rest:
                if place.is_dir() and not (place / "__init__.py").exists():
                    place = place / part if (place / part).is_dir() else place / f"{part}.py"
            if place.is_file() or (place / "__init__.py").exists():
                return place
        return None

    def _is_plugin_distribution(self, top: str) -> bool:
        if top in sys.stdlib_module_names:
            return False
        if top in {self._home, *BUILT_IN}:
            return True
        if self._home in BUILT_IN:
            return False  # which spares them the slow listing of distributions
        return any(
            name in _distributions().get(self._home, [])
            or any(re.match(r"negprobe\b", needed) for needed in metadata.requires(name) or [])
            for name in _distributions().get(top, [])
        )


def _file_hash(file: Path) -> str:
    try:
        if file.stat().st_size > _LARGEST_TEXT:
            return remembered_hash([file])
        return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    except OSError:
        return "unreadable"


def _package_files(package: Path) -> Iterator[Path]:
    """All but what Python, editors and negprobe itself write there."""
    for folder, subfolders, names in os.walk(package):
        if folder != str(package) and ("run.json" in names or Path(folder) == cache_folder()):
            subfolders.clear()
            continue
        subfolders[:] = [name for name in subfolders if not name.startswith((".", "__pycache__"))]
        for name in names:
            is_made = name.startswith(".") or name.endswith((".pyc", ".log", "~"))
            if not is_made and Path(folder, name).is_file():
                yield Path(folder, name)


def _imports(file: Path, package: str) -> Iterator[str]:
    """Read from the text, so that an import inside a function counts before it has run."""
    with suppress(OSError):
        for source, listed in _IMPORT.findall(file.read_bytes()):
            names = re.findall(r"[\w.]+", re.sub(r"\bas +\w+", "", listed.decode(errors="replace")))
            if not source:
                yield from names
            elif package or not source.startswith(b"."):
                with suppress(ImportError):
                    parent = resolve_name(source.decode(), package)
                    yield from [parent, *(f"{parent}.{name}" for name in names)]


def _places(top: str) -> list[Path]:
    """Where a top-level module is, found without importing it."""
    if top in sys.modules:
        names = getattr(sys.modules[top], "__dict__", {})
        folders, file = names.get("__path__"), names.get("__file__")
    else:
        try:
            spec = find_spec(top)
        except (ImportError, ValueError):
            spec = None
        folders = spec and spec.submodule_search_locations
        file = spec.origin if spec and spec.has_location else None
    return [Path(place).absolute() for place in folders or [file] if place]


def _is_installed(place: Path) -> bool:
    return place.resolve().parent in _library_folders()


@cache
def _library_folders() -> set[Path]:
    standard = Path(os.__file__).parent
    folders = [standard, standard / "lib-dynload", Path(sys.base_prefix, "DLLs")]
    folders += map(Path, [*site.getsitepackages(), site.getusersitepackages()])
    return {folder.resolve() for folder in folders}


_distributions = cache(metadata.packages_distributions)
