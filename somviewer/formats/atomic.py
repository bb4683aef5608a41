"""Writing a file so that a failure or a kill leaves the old one whole."""

import os
import platform
import re
import secrets
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from somviewer.core.errors import InputError
from somviewer.core.progress import report

_SCRATCH = re.compile(r"\..*\.([0-9a-f]{8})-(\d{1,9})-[0-9a-f]{8}\.part(\.[^.]*)?", re.DOTALL)
_DAY = 86_400
_LONGEST_WAIT = 600
# Windows' codes for a file that is open somewhere: access denied, and sharing violation.
_IN_USE = (5, 32)
_SECONDS_IN_USE = 1.0
_held: ContextVar[frozenset[Path]] = ContextVar("held", default=frozenset())


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other writers of `path` waiting, so that what is read from it inside the block is still true on writing."""
    from filelock import FileLock, Timeout

    target = path.resolve()
    lock = FileLock(target.with_name(f".{target.name[:100]}.lock"))
    # Where nothing can be written, `replacing` says why.
    is_needed = target not in _held.get() and os.access(target.parent, os.W_OK)
    deadline = time.monotonic() + _LONGEST_WAIT
    while is_needed and not lock.is_locked:
        try:
            lock.acquire(timeout=0.1)
        except Timeout:
            report(0)
            if time.monotonic() > deadline:
                raise InputError(f"Another program is writing {path}. Try again when it has finished.") from None
        except OSError as error:
            raise _unwritable(path, error) from error
    token = _held.set(_held.get() | {target})
    try:
        yield
    finally:
        _held.reset(token)
        # Removed while it is held, so that no waiting writer can lock a file that is about to go. Windows refuses
        # that, and there `release` removes it unless another writer has it open.
        with suppress(OSError):
            if lock.is_locked:
                Path(lock.lock_file).unlink()
        lock.release()


def stamp_of(path: Path) -> tuple[int, ...] | None:
    """A value that changes whenever the file is written, or None if there is no file."""
    return ((status := path.stat()).st_size, status.st_mtime_ns, status.st_ino) if path.is_file() else None


def require_replaceable(path: str | Path) -> None:
    """Refuse a path at which there is anything but a file that may be written."""
    if (target := Path(path)).exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise InputError(f"Cannot write {path}: it is a folder or is read-only. Choose another name.")


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path beside `path` to write to. It takes the place of `path` only if the block succeeds."""
    target = Path(path).resolve()
    scratch = target.with_name(
        f".{target.stem[:50]}.{_host()}-{os.getpid()}-{secrets.token_hex(4)}.part{target.suffix}"
    )
    try:
        require_replaceable(path)
        _remove_abandoned(target.parent)
        scratch.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, scratch)
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        _move(scratch, target)
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def _move(scratch: Path, target: Path) -> None:
    """Windows cannot replace a file that is open. Virus scanners and indexers let go of one within a moment."""
    deadline = time.monotonic() + _SECONDS_IN_USE
    while True:
        try:
            scratch.replace(target)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE:
                raise
            if time.monotonic() > deadline:
                raise InputError(
                    f"Cannot write {target}: it is open in another program, such as Excel, or as data in somviewer. "
                    "Nothing was changed; close it there and try again, or choose another name."
                ) from error
            time.sleep(0.05)


def _unwritable(path: str | Path, error: OSError) -> InputError:
    cause = os.strerror(error.errno) if error.errno else error
    return InputError(f"Cannot write {path}: {cause}. Nothing was changed; choose another place.")


def _host() -> str:
    return f"{zlib.crc32(platform.node().encode()):08x}"


def _remove_abandoned(folder: Path) -> None:
    """Delete the scratch files of killed saves. Those of other computers on a shared drive go by their age."""
    import psutil

    for path in folder.glob(".*.part*"):
        with suppress(OSError):
            if not (match := _SCRATCH.fullmatch(path.name)):
                continue
            ended = match[1] == _host() and not psutil.pid_exists(int(match[2]))
            if ended or time.time() - path.stat().st_mtime > _DAY:
                path.unlink()
