"""An aggregator that goes wrong in the way that each slide's name asks for."""

import ctypes
import errno
import os
import resource
import time
from pathlib import Path

from slidescout_contracts import Aggregator, Options, Plugin, Result, hookimpl


class TroubleOptions(Options):
    """Misbehaves."""

    file: Path | None = None


class Trouble(Aggregator):
    def aggregate(self, evidence):
        print("Chatter on the standard output.")
        if evidence.name == "crash":
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            ctypes.string_at(0)
        if evidence.name == "raise":
            return None
        if evidence.name == "full":
            raise OSError(errno.ENOSPC, "No space left on device")
        note = Path(os.environ["TROUBLE_NOTE"])
        if evidence.name == "hang" or (evidence.name == "hang-once" and not note.exists()):
            note.with_suffix(".new").write_text(str(os.getpid()))
            note.with_suffix(".new").replace(note)
            ctypes.PyDLL(None).sleep(600)  # With the GIL held, as native code may.
        if evidence.name == "slow":
            for _ in range(25):
                Path(__file__).read_bytes()
                time.sleep(0.2)
        return Result({})


@hookimpl
def register_aggregators():
    return [Plugin("trouble", TroubleOptions, lambda options: Trouble())]
