"""Replacing a file whole or not at all, as bindings/whole_file.h does for R and Octave."""

import ctypes
import errno
import os
import stat
import tempfile
from pathlib import Path

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2
_DESCRIPTORS = ("/dev/std", "/dev/fd/", "/proc/")
_NOT_REPLACEABLE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY)
_renameat2 = ctypes.CDLL(None).renameat2


def _replace(target: Path, content: bytes) -> None:
    """An exchange of names does not wait for the disk, as a rename over a file does on ext4."""
    old = target.stat()
    descriptor, name = tempfile.mkstemp(prefix=".lissom-", dir=target.parent)
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            os.fchown(descriptor, old.st_uid, old.st_gid)
            os.fchmod(descriptor, stat.S_IMODE(old.st_mode))
            file.write(content)
        if _renameat2(_AT_FDCWD, bytes(draft), _AT_FDCWD, bytes(target), _RENAME_EXCHANGE) != 0:
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    """What cannot be replaced is written in place: a pipe, another user's file, a mounted one."""
    if path.is_file() and os.access(path, os.W_OK) and not str(path).startswith(_DESCRIPTORS):
        try:
            _replace(path.resolve(), content)
            return
        except OSError as error:
            if error.errno not in _NOT_REPLACEABLE:
                raise
    is_new = not os.path.lexists(path)
    try:
        path.write_bytes(content)
    except BaseException:
        if is_new and path.exists():
            path.unlink()
        raise
