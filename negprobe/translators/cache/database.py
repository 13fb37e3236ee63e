"""The SQLite file of translations, which several runs may use at once.

An identified translator's answers are under its KEY. Any other has a set of answers for each run,
under KEY/SET, and a row KEY/SET/TASK in `translators` for each task that used the set.
"""

import json
import secrets
import sqlite3
import tempfile
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from hashlib import blake2b
from pathlib import Path
from typing import TypeVar

from negprobe.errors import first_line, warn
from negprobe.protocols import Translation

FILE = "translations.sqlite"
FORMAT_VERSION = 1

# Rows are appended, and only a short index is written out of order. The journal is SQLite's
# default one, since its write-ahead log is unsafe on the network drives of clusters.
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS translators (key TEXT PRIMARY KEY, description TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS translations (
    lookup INTEGER NOT NULL UNIQUE, translator TEXT NOT NULL,
    source BLOB NOT NULL, result BLOB NOT NULL, checksum INTEGER NOT NULL
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_WITHDRAWN = "/withdrawn-"
_WAIT_SECONDS = 120
_AT_ONCE = 900  # old SQLites take 999 parameters

Result = TypeVar("Result")


class _Damage(sqlite3.DatabaseError):
    """A row that SQLite reads without complaint, but that isn't what was written."""


class Store:
    """Keeps translations in `path` or, if there is none that works, in a temporary file."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._connection: sqlite3.Connection | None = None
        self._inode: int | None = None

    @property
    def is_lasting(self) -> bool:
        return self._path is not None

    def begin(self, key: str, task: str, resume: bool) -> str:
        """Give the key of the one set of answers that a run may read and write.

        That is a new set or, with `resume`, the last that was begun for this task, or failing that
        for any. The run is recorded even if it gets no answer, so that it hides the earlier ones.
        """

        def record(connection: sqlite3.Connection) -> str:
            query = "SELECT key FROM translators WHERE key GLOB ? ORDER BY rowid DESC"
            runs = [run for (run,) in connection.execute(query, [f"{key}/*"])]
            runs.sort(key=lambda run: not run.endswith(f"/{task}"))
            if not resume:
                answers = f"{key}/{secrets.token_hex(6)}"
            else:
                # Answers that no run is recorded for are under the translator's own key.
                answers = runs[0].rpartition("/")[0] if runs else key
            insert = "INSERT OR IGNORE INTO translators VALUES (?, '')"
            connection.execute(insert, [f"{answers}/{task}"])
            return answers

        return self._use(record)

    def get(self, key: str, sources: Sequence[str]) -> dict[str, Translation]:
        return self._use(lambda connection: _select(connection, key, sources))

    def put(self, key: str, description: str, batch: Mapping[str, Translation]) -> None:
        rows = [_row(key, source, translation) for source, translation in batch.items()]

        def insert(connection: sqlite3.Connection) -> None:
            connection.execute(
                "INSERT OR IGNORE INTO translators VALUES (?, ?)",
                [key.partition("/")[0], description],
            )
            connection.executemany("INSERT OR IGNORE INTO translations VALUES (?,?,?,?,?)", rows)

        if rows:
            self._use(insert)

    def withdraw(self, key: str, batch: Mapping[str, Translation]) -> None:
        """Move answers that can't be trusted to a key that no run reads."""
        aside = f"{key}{_WITHDRAWN}{secrets.token_hex(6)}"
        rows = [
            (*_row(aside, text, result), _lookup(key, _bytes(text)))
            for text, result in batch.items()
        ]
        update = """
            UPDATE translations SET lookup = ?, translator = ?, source = ?, result = ?, checksum = ?
            WHERE lookup = ?
        """
        self._use(lambda connection: connection.executemany(update, rows))

    def has(self, key: str) -> bool:
        query = "SELECT 1 FROM translators WHERE key = ?"
        return bool(self._use(lambda connection: connection.execute(query, [key]).fetchall()))

    def forget(self, key: str) -> None:
        def delete(connection: sqlite3.Connection) -> None:
            for table, column in [("translations", "translator"), ("translators", "key")]:
                query = f"DELETE FROM {table} WHERE {column} = ? OR {column} GLOB ?"
                connection.execute(query, [key, f"{key}/*"])

        self._use(delete)

    def counts(self) -> list[tuple[str, str, int]]:
        """List each translator's key, description and number of translations in all its runs."""
        query = f"""
            SELECT key, description, count FROM translators JOIN (
                SELECT substr(translator, 1, instr(translator || '/', '/') - 1) AS key,
                    count(*) AS count
                FROM translations WHERE NOT instr(translator, '{_WITHDRAWN}') GROUP BY 1
            ) USING (key) ORDER BY description
        """
        return self._use(lambda connection: connection.execute(query).fetchall())

    def shrink(self) -> None:
        """Give the room of what was forgotten back to the disk."""
        self._use(lambda connection: connection.execute("VACUUM"))

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _use(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        """Do `work` as one transaction. A fault of the cache costs time, and never the run."""
        for is_last_try in [False, True]:
            if self._path is None:
                break
            try:
                with self._connect() as connection:
                    return work(connection)
            except (sqlite3.Error, OSError) as error:
                self.close()
                if self._was_replaced() and not is_last_try:
                    continue
                if is_last_try or not (_is_damage(error) and self._set_aside(error)):
                    warn(
                        f"the cache {self._path} can't be used ({first_line(error)}), so this run "
                        "keeps no more translations; NEGPROBE_CACHE moves the cache"
                    )
                    self._path = None
        try:
            with self._connect() as connection:
                return work(connection)
        except sqlite3.OperationalError as error:
            raise OSError(f"can't write in {tempfile.gettempdir()}: {error}") from error

    def _connect(self) -> sqlite3.Connection:
        if self._was_replaced():
            self.close()
        if self._connection is None:
            if self._path:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                # Users' sentences may be confidential.
                if not self._path.exists():
                    self._path.touch(0o600)
                self._inode = self._path.stat().st_ino
            self._connection = sqlite3.connect(self._path or "", timeout=_WAIT_SECONDS)
            self._connection.execute("PRAGMA synchronous = NORMAL")
            self._connection.execute("PRAGMA cache_size = -64000")
            (version,) = self._connection.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise OSError("a newer negprobe made it")
            if not version:
                self._connection.executescript(_SCHEMA)
        return self._connection

    def _was_replaced(self) -> bool:
        """Whether another run has set the file aside, or the user has deleted it."""
        if self._path is None or self._inode is None:
            return False
        try:
            return self._path.stat().st_ino != self._inode
        except OSError:
            return True

    def _set_aside(self, error: Exception) -> bool:
        assert self._path
        aside = self._path.with_name(f"{FILE}.damaged-{datetime.now():%Y%m%d-%H%M%S-%f}")
        with suppress(OSError):
            self._path.rename(aside)
            # A journal that was left would be played into the new file.
            self._path.with_name(f"{FILE}-journal").unlink(missing_ok=True)
            warn(f"the cache is damaged ({first_line(error)}); it was set aside as {aside}")
        return aside.exists()


def _is_damage(error: Exception) -> bool:
    name = getattr(error, "sqlite_errorname", "")
    # A plain error is what a mangled schema gives.
    signs = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
    return isinstance(error, _Damage) or name.startswith(signs)


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _lookup(key: str, source: bytes) -> int:
    return int.from_bytes(blake2b(key.encode() + source, digest_size=8).digest(), signed=True)


def _checksum(key: str, source: bytes, result: bytes) -> int:
    return zlib.crc32(key.encode() + source + result)


def _row(key: str, text: str, translation: Translation) -> tuple[int, str, bytes, bytes, int]:
    score = "" if translation.score is None else json.dumps(float(translation.score))
    source, result = _bytes(text), _bytes(f"{translation.status}\t{score}\t{translation.text}")
    return _lookup(key, source), key, source, result, _checksum(key, source, result)


def _select(
    connection: sqlite3.Connection, key: str, sources: Sequence[str]
) -> dict[str, Translation]:
    wanted = {_bytes(text): text for text in sources}
    lookups = sorted(_lookup(key, source) for source in wanted)
    found = {}
    for start in range(0, len(lookups), _AT_ONCE):
        part = lookups[start : start + _AT_ONCE]
        query = f"""
            SELECT CAST(source AS BLOB), CAST(result AS BLOB), CAST(checksum AS INTEGER)
            FROM translations WHERE lookup IN ({",".join("?" * len(part))})
        """
        for source, result, checksum in connection.execute(query, part).fetchall():
            if source not in wanted or checksum != _checksum(key, source, result or b""):
                raise _Damage("a translation fails its checksum")
            status, score, text = result.decode(errors="surrogatepass").split("\t", 2)
            found[wanted[source]] = Translation(text, status, json.loads(score) if score else None)
    return found
