"""Replacing a run folder whole or not at all, and never touching a file that is not hwml's."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hwml.core.progress import progress
from hwml.errors import InputError, listed

RESULTS = Path("results")
RECORD, CONFIG, METRICS, ARRAYS = "run.json", "config.yaml", "metrics.json", "arrays.h5"
OUTLINE = "steps.json"
DIGESTED_BYTES = 2**20  # A larger file of a run is known by its size alone.
WORKSHOP = ".hwml"  # Beside the run folders: locks, folders being built, unfinished sweeps.
REPORT_FILES = ("report.html", "index.md")
REPORT_MARK = "<!-- Written by hwml report:"
LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", ".directory"}


@dataclass(frozen=True)
class Claim:
    """The sole right to write a run folder."""

    folder: Path

    def scratch(self, purpose: str) -> Path:
        """A path on the same disk that belongs to this folder."""
        return self.folder.parent / WORKSHOP / f"{self.folder.name}.{purpose}"

    def replace(self, write: Callable[[Path], None]) -> None:
        """Have `write` fill a new folder, then swap it in."""
        new, old = self.scratch("new"), self.scratch("old")
        try:
            new.mkdir()
            write(new)
            require_own(self.folder)
            if self.folder.exists():
                self.folder.rename(old)
            new.rename(self.folder)
        finally:
            self.recover()

    def recover(self) -> None:
        """Put back a folder that an interrupted swap left aside, and clear what is left over."""
        if self.scratch("old").exists() and not self.folder.exists():
            self.scratch("old").rename(self.folder)
        for purpose in ("new", "old"):
            shutil.rmtree(self.scratch(purpose), ignore_errors=True)


@contextmanager
def claimed(folder: Path) -> Iterator[Claim]:
    """Wait until no other process is writing `folder`, and check that it is hwml's to replace."""
    from filelock import FileLock

    claim = Claim(folder.resolve())
    if Path.cwd().resolve().is_relative_to(claim.folder):
        raise InputError(f"{folder} holds the working directory. Give --out a folder of its own.")
    if read_record(claim.folder.parent):
        raise InputError(f"{folder} lies inside a run folder. Choose another --out.")
    lock_file = claim.scratch("lock")
    try:
        lock_file.parent.mkdir(parents=True, exist_ok=True)
        (lock_file.parent / ".gitignore").write_text("*\n")
    except OSError as error:
        raise InputError(
            f"Cannot write {folder}: {error.strerror}. Choose another --out."
        ) from None
    with progress(f"Waiting for another run to finish {folder}", None):
        lock = FileLock(lock_file).acquire()
    with lock:
        claim.recover()
        require_own(folder)
        yield claim


def require_own(folder: Path) -> None:
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    if (folder / WORKSHOP).exists():
        raise InputError(f"{folder} holds other runs. Move them, or choose another --out.")
    written = record["files"] if (record := read_record(folder)) else {}
    # A changed metrics.json or arrays.h5 is damage. Any other change is the user's work.
    own = {name for name in written if name in (METRICS, ARRAYS) or intact(folder, name, written)}
    own |= {RECORD} if record else set()
    own |= {name for name in REPORT_FILES if own and report_heading(folder / name)}
    if others := sorted({path.name for path in folder.iterdir()} - own - LITTER):
        raise InputError(
            f"{folder} holds files that you added or changed ({listed(others, most=3)}), so it is "
            "left as it is. Move them, or choose another --out."
        )


def signature(path: Path) -> str:
    """What run.json notes of a file, to tell later whether it has been changed."""
    if (size := path.stat().st_size) > DIGESTED_BYTES:
        return f"{size} bytes"
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]


def intact(folder: Path, name: str, written: dict[str, str]) -> bool:
    return (folder / name).is_file() and signature(folder / name) == written[name]


def report_heading(path: Path) -> str | None:
    """The first line of a file, if `hwml report` wrote it."""
    if not path.is_file():
        return None
    with path.open(encoding="utf-8", errors="replace") as file:
        line = file.readline(200).rstrip()
    return line if line.startswith(REPORT_MARK) else None


def read_record(folder: Path) -> dict[str, Any] | None:
    """The content of a folder's run.json, if hwml wrote one there."""
    try:
        record = json.loads((folder / RECORD).read_bytes())
    except (OSError, ValueError):
        return None
    ours = isinstance(record, dict) and {"format", "files", "fingerprint"} <= record.keys()
    return record if ours else None


def finished_record(folder: Path) -> dict[str, Any]:
    """The record of a run folder that is to be read, after any swap that is under way."""
    if not folder.exists() and Claim(folder.resolve()).scratch("lock").exists():
        with claimed(folder):
            pass
    if (record := read_record(folder)) is None:
        raise InputError(f"{folder} is not a run folder: it has no readable {RECORD}.")
    return record
