"""Reading whole sources into entries, stopping at a bad row or listing it."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path

from rubric_miner.pool.reading.columns import Columns
from rubric_miner.pool.reading.entries import Entry
from rubric_miner.pool.reading.recognise import Role, recognise, rows_within
from rubric_miner.pool.reading.rows import BadRow, Rows, UnknownRow
from rubric_miner.pool.reading.sources import PoolSource, local_path, tables_of
from rubric_miner.records.errors import InputError
from rubric_miner.records.progress import Tally

log = logging.getLogger(__name__)


class Reader:
    def __init__(
        self, columns: Mapping[str, str] | None = None, *, skip_bad: bool = False, ignored: Path | None = None
    ) -> None:
        self.columns = Columns(columns)
        self.skip_bad = skip_bad
        self.ignored = ignored
        self.bad_rows: list[str] = []
        self._tally = Tally("Reading rows")

    def entries(self, source: PoolSource, role: Role) -> Iterator[Entry]:
        in_folder = bool((path := local_path(source)) and path.is_dir())
        passed_over: list[str] = []
        for rows in tables_of(source, self.columns.known, self.ignored):
            # A run folder also holds settings and logs. A file counts once any row of it is recognised.
            counts = not in_folder
            unknown: list[BadRow] = []
            for entry in self._recognised(rows, role):
                if isinstance(entry, UnknownRow) and not counts:
                    unknown.append(entry)
                elif isinstance(entry, BadRow):
                    self.refuse(entry)
                else:
                    counts = True
                    yield entry
            if counts:
                for bad_row in unknown:
                    self.refuse(bad_row)
            elif unknown:
                passed_over.append(unknown[0].place)
        if passed_over:
            log.info("Files with no %s in them: %d, such as %s.", role, len(passed_over), passed_over[0])

    def refuse(self, bad_row: BadRow) -> None:
        if not self.skip_bad:
            raise InputError(f"{bad_row} `pool import --skip-bad` goes on without it.") from None
        self.bad_rows.append(str(bad_row))

    def _recognised(self, rows: Rows, role: Role) -> Iterator[Entry | BadRow]:
        for outer in rows:
            if isinstance(outer, BadRow):
                yield outer
                continue
            for row in rows_within(outer, self.columns):
                self._tally.advance()
                try:
                    yield from list(recognise(row, role, self.columns))
                except BadRow as bad_row:
                    # The traceback would keep the whole row in memory.
                    yield bad_row.with_traceback(None)
