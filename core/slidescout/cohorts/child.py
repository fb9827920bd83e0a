"""The start of a worker process: it ties itself to its parent before it loads anything."""

import ctypes
import os
import signal
import sys

_SET_PARENT_DEATH_SIGNAL = 1


def main(parent: int) -> None:
    # Elsewhere a worker ends at its next message, when it finds the pipe closed.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
        if os.getppid() != parent:
            return

    # The pipes become ours alone, so that no plugin's `print` or `input` can disturb them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    from .serving import serve

    serve(requests, replies)


if __name__ == "__main__":
    main(int(sys.argv[1]))
