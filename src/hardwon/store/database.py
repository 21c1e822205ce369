"""Opens a workspace's database, migrates it, and limits how long work on it may take.

`formats/N/*.sql`, in name order, takes a database from version N - 1 to N. A released folder never changes. Spool
and archive files have no version: a reader gives a default to each newer key.
"""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Self

from hardwon.base import files
from hardwon.base.config import Config
from hardwon.base.errors import BadInput, CorruptData, HardwonError, LockTimeout
from hardwon.base.workspace import Workspace
from hardwon.rules import configfile
from hardwon.rules.rulebook import Rulebook
from hardwon.store import faults

LOCK_TIMEOUT = 10.0  # seconds to wait for the write lock
_WORTH_A_COPY = 1.0  # a caller that waits fewer seconds for the lock will not wait for a copy of the database either
_LOG_BYTES = 4_000_000  # of write-ahead log, past which it is checkpointed
FORMATS = Path(__file__).parent / "formats"


class Store:
    """Gives access to a workspace's database, config and rules. SQLite's write lock also guards changes to rule files.

    `writable` is false, and reading still works, in a sandbox that lets nothing write to the private folder, on a full
    disk, and while another process's lock keeps a database of an older format from being migrated.
    `announce(level, message)` is how a front door hears notices; without it they wait for the next conversation.
    """

    def __init__(self, workspace: Workspace, lock_timeout: float = LOCK_TIMEOUT) -> None:
        self.workspace = workspace
        self.lock_timeout = lock_timeout
        self.announce: Callable[[str, str], None] | None = None
        self.may_wait = False  # whether even a quick proof may take the time to replay commits
        self.path = path(workspace)
        self.writable = _can_write(workspace)
        self._rulebook: Rulebook | None = None
        self._log_bytes = _LOG_BYTES
        self._write_error: sqlite3.Error | None = None
        try:
            self._open()
        except sqlite3.OperationalError as error:
            impatient = isinstance(as_expected_error(error), LockTimeout) and lock_timeout < _WORTH_A_COPY
            if not self.writable or not is_unavailable(error) or impatient:
                raise
            self.writable, self._write_error = False, error
            self._open()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.reload_rules()
        with closing(self.db):
            self._checkpoint_if_due()

    @cached_property
    def config(self) -> Config:
        return configfile.read(self.workspace)[0]

    @property
    def rulebook(self) -> Rulebook:
        if self._rulebook is None:
            self._rulebook = Rulebook(self.workspace)
        return self._rulebook

    def reload_rules(self) -> None:
        if self._rulebook is not None:
            self._rulebook.close()
            self._rulebook = None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Runs a block in a write transaction, or inside the current one if there is one."""
        if self.db.in_transaction:
            yield
            return
        if self._write_error:
            raise self._write_error
        self.db.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.db.commit()
        except BaseException:
            self.db.rollback()
            raise
        self._checkpoint_if_due()

    def set_lock_timeout(self, seconds: float) -> None:
        self.db.execute(f"PRAGMA busy_timeout = {round(seconds * 1000)}")

    def prepare_for_bulk_writes(self) -> None:
        """Enlarges SQLite's cache and log limit for a job that writes a lot. Call `checkpoint` when it ends."""
        self.db.execute("PRAGMA cache_size = -20000")  # KB
        self._log_bytes = 10 * _LOG_BYTES

    def checkpoint(self) -> None:
        """Copies the write-ahead log into the database, unless another process is writing.

        SQLite before 3.51.3 can corrupt a database when one connection commits while another starts a checkpoint (the
        "WAL-reset bug"). So automatic checkpoints are off, and this one runs while we hold the write lock. The one that
        SQLite makes when the last connection closes is safe, since it locks the whole file.
        """
        if not self.writable or self.db.in_transaction:
            return
        try:
            with closing(sqlite3.connect(self.path, timeout=0, isolation_level=None)) as lock:
                lock.execute("BEGIN IMMEDIATE")
                self.db.execute("PRAGMA wal_checkpoint(PASSIVE)")
        except sqlite3.OperationalError as error:
            if not is_unavailable(error):
                raise

    def _checkpoint_if_due(self) -> None:
        if _file_size(self.path + "-wal") > self._log_bytes:
            self.checkpoint()

    def _connection_uri(self) -> str:
        if self.writable:
            return Path(self.path).as_uri()
        if not os.path.exists(self.path):
            return "file::memory:"
        # Without a write-ahead log to share, SQLite could only read by creating one.
        has_log = os.path.exists(self.path + "-shm") and os.path.exists(self.path + "-wal")
        return Path(self.path).as_uri() + ("?mode=ro&readonly_shm=1" if has_log else "?immutable=1")

    def _open(self) -> None:
        self.db = sqlite3.connect(self._connection_uri(), timeout=self.lock_timeout, isolation_level=None, uri=True)
        try:
            self._configure_and_migrate()
        except BaseException:
            self.db.close()
            raise

    def _configure_and_migrate(self) -> None:
        version = format_version(self.db)
        if not version and files.list_folder(os.path.join(self.workspace.private, "backups"), ".db"):
            raise CorruptData(
                "corrupt_database", "the database is empty or gone; `hardwon doctor --fix` restores a backup"
            )
        if self.writable:
            self.db.execute("PRAGMA synchronous = NORMAL")
            self.db.execute("PRAGMA wal_autocheckpoint = 0")
            self.db.execute(f"PRAGMA journal_size_limit = {_LOG_BYTES}")
            self._use_wal()
        if version < latest_format():
            if not self.writable:  # the file stays as it is, and a copy in memory is migrated
                with closing(self.db) as original:
                    self.db = sqlite3.connect(":memory:", isolation_level=None)
                    original.backup(self.db)
            migrate(self.db)
        self.db.row_factory = sqlite3.Row
        self.db.execute(f"PRAGMA query_only = {int(not self.writable)}")

    def _use_wal(self) -> None:
        # This switch ignores the busy timeout when several processes make it at once.
        deadline = time.monotonic() + self.lock_timeout
        while True:
            try:
                self.db.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if not isinstance(as_expected_error(error), LockTimeout) or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)


def path(workspace: Workspace) -> str:
    return os.path.join(workspace.private, "hardwon.db")


def as_expected_error(error: BaseException) -> HardwonError | None:
    """Converts an expected OS or SQLite exception to a HardwonError. Returns None for any other, which is a bug."""
    if isinstance(error, HardwonError):
        return error
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return BadInput("io_error", f"{place}{error.strerror or error}")
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        return LockTimeout("locked", f"another process has held the database for {LOCK_TIMEOUT:.0f} s; try again")
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN):
        return BadInput("cannot_write", f"cannot write to the database: {error}")
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or (code and "no such table" in str(error)):
        return CorruptData("corrupt_database", f"the database is damaged ({error}); run `hardwon doctor --fix`")
    return None


def is_unavailable(error: BaseException) -> bool:
    """Returns whether an error only means that the database is locked or read-only, so that reading can go on."""
    return getattr(as_expected_error(error), "reason", "") in ("locked", "cannot_write")


def _file_size(path: str) -> int:
    try:
        return os.path.getsize(path)
    except FileNotFoundError:
        return 0


def _can_write(workspace: Workspace) -> bool:
    # Sandboxes refuse at open, not at os.access; and closing the database's own file would drop its locks.
    try:
        workspace.private_folder()
        files.append(faults.path(workspace), "")
    except OSError:
        return False
    if os.path.islink(path(workspace)) and workspace.checkout is None:
        raise BadInput("outside_workspace", f"{path(workspace)} is a link; remove it")
    return True


def latest_format() -> int:
    return max(int(folder.name) for folder in FORMATS.iterdir() if folder.name.isdigit())


def format_version(db: sqlite3.Connection) -> int:
    """Returns the database's format. Raises CorruptData for a database that a later Hardwon wrote."""
    found: int = db.execute("PRAGMA user_version").fetchone()[0]
    if found > latest_format():
        message = f"the database has format {found} and this Hardwon reads up to {latest_format()}; upgrade Hardwon"
        raise CorruptData("newer_format", message)
    return found


def migrate(db: sqlite3.Connection) -> None:
    """Migrates the database to the latest format.

    It uses one transaction, so a crash leaves the old format intact, and only one of several processes migrates.
    """
    with db:
        db.execute("BEGIN IMMEDIATE")
        for number in range(format_version(db) + 1, latest_format() + 1):
            for script in sorted((FORMATS / str(number)).glob("*.sql")):
                run_migration_script(db, script)
            db.execute(f"PRAGMA user_version = {number}")


def run_migration_script(db: sqlite3.Connection, script: Path) -> None:
    for statement in _split_statements(script.read_text(encoding="utf-8")):
        db.execute(statement)


def _split_statements(script: str) -> Iterator[str]:
    """Splits a script into statements, since `executescript` would commit the transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement  # a last one without its semicolon, or nothing


@contextmanager
def time_limit(store: Store, seconds: float) -> Iterator[Callable[[], None]]:
    """Limits the time of some work.

    The function that it yields, or a running query, raises TimeoutError when time is up.
    """
    end = time.monotonic() + seconds

    def check() -> None:
        if (left := end - time.monotonic()) <= 0:
            raise TimeoutError
        store.set_lock_timeout(min(left, store.lock_timeout))

    store.db.set_progress_handler(lambda: time.monotonic() > end, 2000)
    try:
        yield check
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_INTERRUPT or isinstance(as_expected_error(error), LockTimeout):
            raise TimeoutError from error
        raise
    finally:
        store.db.set_progress_handler(None, 0)
        store.set_lock_timeout(store.lock_timeout)
