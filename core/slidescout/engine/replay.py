"""Keeps each round's predictions, so that a later run need not classify them again."""

import io
from collections.abc import Mapping
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from slidescout_contracts import Corners, Probabilities
from slidescout_contracts.hosting.survey import Look
from slidescout_contracts.quality import Conditions

PREDICTIONS_FILE = "predictions.npz"
_FORMAT = 2

type Round = tuple[Corners, Probabilities, Conditions]


class Replay:
    """A `Look` that answers from a stored file where it can.

    Only a round that is the same as a whole is reused. A model's last digits can depend on what
    else is in the batch, and a replay must give exactly what a fresh run would.
    """

    def __init__(self, look: Look, key: str, stored: Path | None = None) -> None:
        self._look, self._key = look, key
        self._stored = _read(stored, key) if stored else {}
        self._rounds: list[Round] = []
        self.reused = 0

    def __call__(self, xy: Corners) -> tuple[Probabilities, Conditions]:
        if known := self._stored.get(xy.tobytes()):
            _, probabilities, conditions = known
            self.reused += int(np.count_nonzero(conditions))
        else:
            probabilities, conditions = self._look(xy)
        self._rounds.append((xy, probabilities, conditions))
        return probabilities, conditions

    def saved(self) -> bytes:
        columns = [np.concatenate(column) for column in zip(*self._rounds, strict=True)]
        xy, probabilities, conditions = columns or [np.empty(0)] * 3
        ends = np.cumsum([len(each) for each, _, _ in self._rounds], dtype=np.int64)
        buffer = io.BytesIO()
        np.savez(
            buffer,
            format=_FORMAT,
            key=self._key,
            round_ends=ends,
            xy=xy,
            probabilities=probabilities,
            conditions=conditions,
        )
        return buffer.getvalue()


def _read(path: Path, key: str) -> Mapping[bytes, Round]:
    """Nothing, if the file is absent, damaged, or of other work."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            if stored["format"] != _FORMAT or stored["key"] != key:
                return {}
            starts = stored["round_ends"][:-1]
            xy, probabilities, conditions = (
                np.split(stored[name], starts) for name in ("xy", "probabilities", "conditions")
            )
    except OSError, BadZipFile, EOFError, KeyError, ValueError:
        return {}
    return {each[0].tobytes(): each for each in zip(xy, probabilities, conditions, strict=True)}
