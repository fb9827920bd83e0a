"""Writes into a folder that may also hold other people's files."""

import errno
import hashlib
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from os.path import lexists
from pathlib import Path
from typing import BinaryIO

from slidescout_contracts import ConfigError
from slidescout_contracts.system import written_whole

LEDGER_FILE = ".slidescout"
_PARTIAL = ".partial-"
_NO_LOCKS = (errno.ENOSYS, errno.ENOTSUP, errno.ENOLCK)


class OwnFiles:
    """A ledger notes each file before it is written: `<sha256> <name> <its partial name>`.

    A file is ours while its content is one that the ledger has under its name. So what a killed
    run left is known, and a result that someone has since edited is theirs.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def names(self) -> set[str]:
        return {name for _, name, _ in self._lines()}

    def require_free(self, *names: str) -> None:
        for name in names:
            if lexists(self.folder / name) and not self._is_ours(name):
                raise not_ours(self.folder / name)

    def has_leftovers(self) -> bool:
        return any(self.folder.glob(f"{_PARTIAL}*"))

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other processes out. Whatever is half written by then is a dead one's, and goes."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / LEDGER_FILE).open("ab") as ledger:
            if _locked(ledger):
                for _, _, partial in self._lines():
                    (self.folder / partial).unlink(missing_ok=True)
            yield

    def write(self, files: Mapping[str, bytes], *, alone: bool) -> None:
        """Call this while `held`. With `alone`, our other files go.

        All is on disk before anything is replaced. The last file vouches for the rest, so with
        `alone` it is the first to go and the last to come.
        """
        self.require_free(*files)
        stale = [name for name in self.names() - set(files) if alone and self._is_ours(name)]
        with ExitStack() as stack:
            partials = {
                name: stack.enter_context(written_whole(self.folder / name))
                for name in reversed([*files])
            }
            with (self.folder / LEDGER_FILE).open("a", encoding="utf-8") as ledger:
                for name, partial in partials.items():
                    # The line break comes first, in case the line before was cut short.
                    ledger.write(f"\n{_digest(files[name])} {name} {partial.name}")
            for name, partial in partials.items():
                partial.write_bytes(files[name])
            for name in ([*files][-1], *stale) if alone else ():
                (self.folder / name).unlink(missing_ok=True)

    def _is_ours(self, name: str) -> bool:
        path = self.folder / name
        if path.is_symlink() or not path.is_file():
            return False
        known = {digest for digest, each, _ in self._lines() if each == name}
        # A power cut can leave a file empty.
        return bool(known) and (not path.stat().st_size or _digest(path.read_bytes()) in known)

    def _lines(self) -> list[list[str]]:
        ledger = self.folder / LEDGER_FILE
        text = ledger.read_text("utf-8", "replace") if ledger.is_file() else ""
        lines = [line.split() for line in text.splitlines() if "/" not in line]
        return [line for line in lines if len(line) == 3 and line[2].startswith(_PARTIAL)]


def replace_own(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write in place of an earlier set of files that ended in the same one."""
    own = OwnFiles(folder)
    if own.names() and [*files][-1] not in own.names():
        raise ConfigError(f"{folder}: holds the files of another command. Choose another --out.")
    with own.held():
        own.write(files, alone=True)


def not_ours(path: Path) -> ConfigError:
    return ConfigError(
        f"{path}: is in the way, and slidescout did not write it or it was changed since. "
        "Move it away, or choose another --out."
    )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _locked(file: BinaryIO) -> bool:
    """Wait for the lock, which ends with the file or the process. False where there are none."""
    if sys.platform == "win32":
        return False
    import fcntl

    try:
        fcntl.flock(file, fcntl.LOCK_EX)
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
        return False
    return True
