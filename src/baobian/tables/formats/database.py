"""Reading SQLite files, as crawlers write them."""

import re
import shutil
import sqlite3
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from pathlib import Path

from baobian.errors import InputError
from baobian.tables import limits
from baobian.tables.batch import BATCH_ROWS, Batch
from baobian.tables.detect import layout, names
from baobian.tables.formats import sheets
from baobian.tables.formats.source import Source

# A view or a virtual table would run whatever its author wrote, so only stored rows are read.
_TABLES = (
    "SELECT name FROM sqlite_master "
    "WHERE type = 'table' AND rootpage > 0 AND name NOT GLOB 'sqlite_*'"
)
_COLLATION = re.compile(r"""\bCOLLATE\s*(?:["'`\[](.+?)["'`\]]|(\w+))""", re.IGNORECASE)


def batches(source: Source, expected: Collection[str], sheet: str | None) -> Iterator[Batch]:
    with _opened(source) as database:
        title = sheets.choose(database, source, sheet, expected)
        rows, height, count = database.rows(title), database.height(title), 0
        header = next(rows)
        while chunk := list(islice(rows, BATCH_ROWS)):
            numbers = range(count + 1, count + len(chunk) + 1)
            count += len(chunk)
            limits.check_cells(chunk, numbers, source.name)
            columns = dict(zip(header, zip(*chunk, strict=True), strict=True))
            yield Batch(columns, numbers, count / height)


class _Database:
    def __init__(self, connection: sqlite3.Connection, stack: ExitStack) -> None:
        self.connection, self.stack = connection, stack
        self.titles = [title for (title,) in connection.execute(_TABLES)]
        # A table of posts has a column named content too: weibo_note, weibo_note_comment.
        self.offered = sorted(
            filter(self.height, self.titles), key=lambda title: names.rank(title, "text") is None
        )

    def height(self, title: str) -> int:
        return self._select("count(*)", title).fetchone()[0]

    def rows(self, title: str) -> Iterator[layout.Row]:
        cursor = self._select("*", title)
        yield [column[0] for column in cursor.description]
        yield from iter(cursor.fetchone, None)

    def _select(self, what: str, title: str) -> sqlite3.Cursor:
        quoted = title.replace('"', '""')
        cursor = self.connection.execute(f'SELECT {what} FROM "{quoted}" NOT INDEXED')
        # A cursor with rows left keeps the copy open, and Windows deletes no open file.
        return self.stack.enter_context(closing(cursor))


def _stand_in_for_collations(connection: sqlite3.Connection) -> None:
    """SQLite opens no table whose key sorts by a program's own rule, even to read it unsorted."""
    schema = " ".join(sql or "" for (sql,) in connection.execute("SELECT sql FROM sqlite_master"))
    named = {(quoted or bare).upper() for quoted, bare in _COLLATION.findall(schema)}
    for name in named - {"BINARY", "NOCASE", "RTRIM"}:
        connection.create_collation(name, lambda a, b: (a > b) - (a < b))


@contextmanager
def _opened(source: Source) -> Iterator[_Database]:
    """Open a copy, since SQLite writes beside a file even to read the log of its latest rows."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy")
        with copy.open("wb") as file:
            source.file.seek(0)
            shutil.copyfileobj(source.file, file)
        for ending in ("-wal", "-journal"):
            # The log lies beside the file itself, and not beside a link to it.
            if source.path and (log := Path(f"{source.path.resolve()}{ending}")).is_file():
                shutil.copyfile(log, f"{copy}{ending}")
        try:
            with ExitStack() as stack:
                connection = sqlite3.connect(copy, check_same_thread=False)
                stack.callback(connection.close)
                connection.text_factory = lambda text: text.decode(errors="replace")
                _stand_in_for_collations(connection)
                yield _Database(connection, stack)
        except sqlite3.Error as error:
            raise InputError.of("damaged_database", file=source.name, cause=str(error)) from error
