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
from pathlib import Path

from somviewer.core.errors import InputError

_SCRATCH = re.compile(r"\..*\.([0-9a-f]{8})-(\d{1,9})-[0-9a-f]{8}\.part(\.[^.]*)?", re.DOTALL)
_DAY = 86_400


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path beside `path` to write to. It takes the place of `path` only if the block succeeds."""
    target = Path(path).resolve()
    scratch = target.with_name(
        f".{target.stem[:50]}.{_host()}-{os.getpid()}-{secrets.token_hex(4)}.part{target.suffix}"
    )
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise InputError(f"Cannot write {path}: it is a folder or is read-only. Choose another name.")
        _remove_abandoned(target.parent)
        scratch.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, scratch)
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(f"Cannot write {path}: {cause}. Nothing was changed; choose another place.") from error
    finally:
        with suppress(OSError):
            scratch.unlink()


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
