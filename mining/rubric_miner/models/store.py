"""Every reply ever paid for, in one SQLite file that several processes can share."""

import gzip
import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import astuple
from pathlib import Path
from typing import Any

from filelock import FileLock

from rubric_miner.models.completion import Completion, Usage
from rubric_miner.records.errors import InputError, RubricMinerError
from rubric_miner.records.files import replacing

FORMAT = 1

_TABLES = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS replies (
    key TEXT, try INTEGER, text TEXT NOT NULL, fault TEXT, cost REAL,
    input INTEGER, output INTEGER, cache_read INTEGER, cache_write INTEGER,
    PRIMARY KEY (key, try)
);
CREATE TABLE IF NOT EXISTS notes (kind TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (kind, key));
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_ADD_REPLY = "INSERT OR IGNORE INTO replies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
_ADD_NOTE = "INSERT OR REPLACE INTO notes VALUES (?, ?, ?)"
_BAD_ROW = (sqlite3.ProgrammingError, sqlite3.IntegrityError)
# A reply's odds follow its text after this mark, which JSON cannot hold, so that recordings keep them.
_ODDS_MARK = "\x1e"
_AMONG = "IN (SELECT value FROM json_each(?))"


class Store:
    """Replies by request key and try, and notes (any text) by kind and key."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None

    def open(self) -> None:
        """Raises now if nothing can be written here, rather than once a reply has been paid for."""
        with self._transaction() as database:
            database.execute("BEGIN IMMEDIATE")

    def replies(self, keys: Iterable[str]) -> dict[str, dict[int, Completion]]:
        found: dict[str, dict[int, Completion]] = {}
        rows = self._select(f"SELECT * FROM replies WHERE key {_AMONG} ORDER BY try", json.dumps(list(keys)))
        for key, number, text, fault, cost, *usage in rows:
            text, _, odds = text.partition(_ODDS_MARK)
            reply = Completion(text, fault, Usage(*usage), cost, json.loads(odds) if odds else {})
            found.setdefault(key, {})[number] = reply
        return found

    def add(self, replies: Iterable[tuple[str, int, Completion]]) -> None:
        """The first reply to a try stands, so that everyone who shares the store sees the same one."""
        rows = [
            (key, number, _storable(reply), reply.fault, reply.cost, *astuple(reply.usage))
            for key, number, reply in replies
        ]
        with self._transaction() as database:
            database.executemany(_ADD_REPLY, rows)

    def forget_misfits(self, keys: Iterable[str]) -> None:
        """Forgets that these prompts did not fit a server's context, which may have grown since."""
        with self._transaction() as database:
            database.execute(
                f"DELETE FROM replies WHERE fault IN ('overflow', 'truncated') AND key {_AMONG}",
                (json.dumps(list(keys)),),
            )

    def recall(self, kind: str, keys: Iterable[str] | None = None) -> dict[str, str]:
        """The notes of a kind: all of them, or those that exist under `keys`."""
        query = "SELECT key, value FROM notes WHERE kind = ?"
        if keys is None:
            return dict(self._select(query, kind))
        return dict(self._select(f"{query} AND key {_AMONG}", kind, json.dumps(list(keys))))

    def remember(self, kind: str, values: Mapping[str, str]) -> None:
        if values:
            with self._transaction() as database:
                database.executemany(_ADD_NOTE, [(kind, key, value) for key, value in values.items()])

    def forget(self, kind: str, key: str) -> None:
        with self._transaction() as database:
            database.execute("DELETE FROM notes WHERE kind = ? AND key = ?", (kind, key))

    def export(self, path: str | Path, kinds: Iterable[str] = ()) -> None:
        """Records all replies, and the notes of `kinds`. Equal stores give equal bytes."""
        replies = self._select("SELECT * FROM replies ORDER BY key, try")
        notes = self._select(
            f"SELECT * FROM notes WHERE kind {_AMONG} ORDER BY kind, key", json.dumps(list(kinds))
        )
        rows = [{"format": FORMAT}, *({"reply": row} for row in replies), *({"note": row} for row in notes)]
        data = "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows).encode()
        with replacing(Path(path)) as file:
            file.buffer.write(gzip.compress(data, mtime=0) if str(path).endswith(".gz") else data)

    def load(self, path: str | Path) -> None:
        """Adds a recording, whole or not at all."""
        opener = gzip.open if str(path).endswith(".gz") else open
        try:
            with opener(path, "rt", encoding="utf-8-sig") as file:
                header, *rows = (json.loads(line) for line in file if line.strip())
            if header != {"format": FORMAT}:
                raise ValueError(f'its first line is not {{"format": {FORMAT}}}')
            with self._transaction() as database:
                for row in rows:
                    database.execute(
                        *((_ADD_NOTE, row["note"]) if "note" in row else (_ADD_REPLY, row["reply"]))
                    )
        except (
            ValueError,
            KeyError,
            TypeError,
            EOFError,
            gzip.BadGzipFile,
            *_BAD_ROW,
        ) as error:
            raise InputError(f"{path} is not a recording that this version can read: {error}") from error

    def _select(self, query: str, *values: object) -> list[Any]:
        if not self.path.exists():
            return []
        with self._transaction() as database:
            return database.execute(query, values).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                self._database = self._database or self._connect()
                with self._database:
                    yield self._database
        except _BAD_ROW:
            raise
        except (sqlite3.DatabaseError, OSError) as error:
            raise RubricMinerError(f"Cannot use the answer store {self.path}: {error}.") from error

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self.path, timeout=60, check_same_thread=False)
        # SQLite does not wait its turn to switch to WAL, so processes that start together queue here.
        with FileLock(self.path.with_suffix(".lock")):
            (found,) = database.execute("PRAGMA user_version").fetchone()
            if found > FORMAT:
                raise InputError(f"{self.path} was written by a newer rubric-miner. Upgrade to use it.")
            if not found:
                database.execute("PRAGMA journal_mode = WAL")
                database.executescript(_TABLES)
        database.execute("PRAGMA synchronous = NORMAL")
        return database


def _storable(reply: Completion) -> str:
    """JSON can carry half a surrogate pair; SQLite cannot."""
    text = reply.text.encode(errors="replace").decode().replace(_ODDS_MARK, "?")
    return f"{text}{_ODDS_MARK}{json.dumps(reply.odds)}" if reply.odds else text
