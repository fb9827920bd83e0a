"""The worker's side of the pipe: one job, then slides until the pipe closes."""

import json
import os
from dataclasses import dataclass
from typing import Any, BinaryIO

from slidescout_contracts import SlidescoutError
from slidescout_contracts.hosting.blame import witness

from ..engine.entry import Entry
from ..registry import Registry
from .in_process import InProcess
from .jobs import Job
from .process import encoded


@dataclass
class _Replies:
    """Also the engine's `Progress`."""

    pipe: BinaryIO

    def send(self, **message: Any) -> None:
        try:
            self.pipe.write(encoded(message))
            self.pipe.flush()
        except BrokenPipeError:
            os._exit(1)

    def expect(self, patches: int) -> None:
        self.send(expect=patches)

    def advance(self, patches: int) -> None:
        self.send(advance=patches)


def serve(requests: BinaryIO, pipe: BinaryIO) -> None:
    # The plugins load while the parent is still listing the slides.
    replies, crew = _Replies(pipe), InProcess(Registry.installed())
    witness.set(lambda who: replies.send(running=who))
    for request in map(json.loads, requests):
        try:
            if "job" in request:
                job = Job.model_validate(request["job"])
                os.chdir(job.directory)
                replies.send(done=crew.start(job).model_dump(mode="json"))
            else:
                outcome = crew.run_one(Entry.model_validate(request["entry"]), replies)
                replies.send(done=outcome.model_dump())
        except SlidescoutError as error:
            ours = [it for it in type(error).__mro__ if it.__module__ == SlidescoutError.__module__]
            replies.send(error=ours[0].__name__, message=str(error))
        except OSError as error:
            numbered = [error.errno, error.strerror, error.filename]
            replies.send(os_error=numbered if error.errno else [str(error)])
