"""Turns files, folders, globs and manifests into the slides of a run."""

import glob
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from slidescout_contracts import ConfigError

from ..config.run import RunConfig
from ..engine.companions import with_companions
from ..engine.entry import Entry
from ..registry import Registry
from ..slides.finding import find_slides
from . import manifest
from .names import require_distinct_names
from .own_files import LEDGER_FILE, OwnFiles


@dataclass(frozen=True)
class Shard:
    """One of `count` even parts of a cohort, numbered from 1."""

    number: int = 1
    count: int = 1

    @classmethod
    def parse(cls, text: str) -> Self:
        found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text.strip())
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise ConfigError(f"--shard {text}: write I/N with I from 1 to N, such as 1/8.")
        return cls(int(found[1]), int(found[2]))

    def of(self, entries: Sequence[Entry]) -> list[Entry]:
        """Dealt by name, so that shards agree however each lists the slides."""
        mine = set(sorted(each.name for each in entries)[self.number - 1 :: self.count])
        return [each for each in entries if each.name in mine]


def list_cohort(
    sources: Sequence[Path], config: RunConfig, registry: Registry | None = None
) -> list[Entry]:
    """Each slide once. What an earlier run wrote is never taken for input."""
    written = cache(lambda folder: {LEDGER_FILE, *OwnFiles(folder).names()})
    installed = cache(lambda: registry or Registry.installed())

    def inputs(paths: Sequence[Path]) -> list[Path]:
        return [path for path in paths if path.name not in written(path.parent)]

    def slides(paths: Sequence[Path]) -> list[Path]:
        # Loading the readers takes time, and only a folder needs them.
        return inputs(find_slides(paths, installed() if any(map(Path.is_dir, paths)) else None))

    paths = inputs([path for source in sources for path in expanded(source)])
    tables = [it for it in paths if it.suffix.lower() in manifest.SUFFIXES and not it.is_dir()]
    listed: dict[Path, Entry] = {}
    for table in tables:
        for row in manifest.read_manifest(table):
            if not (files := slides([row.path])):
                raise ConfigError(f"{table}: {row.path} holds no slides. Name a slide's file.")
            for entry in (row.model_copy(update={"path": file}) for file in files):
                first = listed.setdefault(_place(entry.path), entry)
                if first.model_copy(update={"path": entry.path}) != entry:
                    raise ConfigError(
                        f"{table}: {entry.path} is listed before, with other values. Keep one row."
                    )
    for path in slides([each for each in paths if each not in tables]):
        listed.setdefault(_place(path), Entry(path=path))

    entries = with_companions([*listed.values()], config)
    if not entries:
        raise ConfigError(f"{sources[0]}: holds no slides. Name a slide, or a folder of slides.")
    _require_usable_names(entries)
    return entries


def expanded(source: Path) -> Iterator[Path]:
    """A pattern that the shell left alone, as in quotes or in a container, is matched here."""
    is_pattern = not source.exists() and glob.escape(str(source)) != str(source)
    if not is_pattern:
        yield source
    elif matches := sorted(glob.glob(str(source), recursive=True)):  # noqa: PTH207
        yield from map(Path, matches)
    elif "*" in str(source):
        raise ConfigError(f"{source}: matches no files. Correct the pattern.")
    else:
        yield source


def _place(path: Path) -> Path:
    return path.parent.resolve() / path.name


def _require_usable_names(entries: Sequence[Entry]) -> None:
    for entry in entries:
        shown = str(entry.path.absolute()).encode(errors="replace").decode()
        if shown != str(entry.path.absolute()):
            raise ConfigError(f"{shown}: this path is not UTF-8 text. Rename it.")
    remedy = "Rename one, or list the slides in a manifest with the columns 'path' and 'alias'."
    require_distinct_names([it.path for it in entries], [it.name for it in entries], remedy)
