"""Puts a plugin's name on what goes wrong inside it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from .._errors import PluginError, SlidescoutError

FAILURES = (Exception, SystemExit)
"""All that someone else's code may raise, short of Ctrl-C."""

witness: ContextVar[Callable[[str | None], None]] = ContextVar("witness", default=lambda who: None)
"""Is told which plugin runs, so that another process can name one that hangs or crashes."""
_running: ContextVar[str | None] = ContextVar("running", default=None)


class BreachError(PluginError):
    """What a plugin did wrong, worded to follow its name: "proposed a patch off the slide"."""


def cause_of(error: BaseException) -> str:
    said = " ".join(str(error).split())
    return said if isinstance(error, BreachError) else f"{type(error).__name__}: {said}"


@contextmanager
def blamed_on(who: str) -> Iterator[None]:
    """An error that is already worded for the user passes, so the innermost plugin is named."""
    outer = _running.set(who)
    witness.get()(who)
    try:
        yield
    except BreachError as error:
        raise _fault(f"The {who} {error}", error) from error
    except SlidescoutError, OSError:
        raise
    except FAILURES as error:
        raise _fault(f"The {who} failed ({cause_of(error)})", error) from error
    finally:
        _running.reset(outer)
        witness.get()(_running.get())


def _fault(what: str, cause: BaseException) -> PluginError:
    fault = PluginError(f"{what}. Report this to its author.")
    for note in getattr(cause, "__notes__", ()):
        fault.add_note(note)
    return fault
