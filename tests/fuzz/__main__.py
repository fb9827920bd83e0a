"""Fuzzes a parser: `python -m tests.fuzz TARGET [SECONDS]`. It needs `pip install atheris`.

A parser may raise only slidescout's own errors, and no warning. Any other outcome, 10 s on one
input or 2 GB of memory ends the run, and leaves that input in the working directory.
"""

import random
import re
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["slidescout", "slidescout_contracts", "yaml"]):
    from slidescout_contracts import SlidescoutError

    from .targets import TARGETS

TOKEN = re.compile(rb'"[^"]*"|\[[^][]*\]|[\w.-]+')
AWKWARD = (
    *b"0 -1 1 2 1e308 1e-320 999999999 NaN Infinity null true [] {} [[]] [[1]] () (1,1)".split(),
    *rb'"" "nan" "1,5" "\u0000" "\ud800" "../a" *a &a << !!set'.split(),
    b"9" * 400,
)


def mutate(content, max_size, seed):
    """Most changed bytes only break the syntax, so whole values are swapped as well."""
    chance, tokens = random.Random(seed), [*TOKEN.finditer(content)]
    if not tokens or chance.random() < 0.4:
        return atheris.Mutate(content, max_size)
    old, new = (
        chance.choice(tokens),
        chance.choice([chance.choice(tokens)[0], chance.choice(AWKWARD)]),
    )
    return (content[: old.start()] + new + content[old.end() :])[:max_size]


def fuzz(target, seconds, folder):
    path, parse = TARGETS[target](folder / "input")
    corpus = folder / "corpus"
    corpus.mkdir()
    (corpus / "seed").write_bytes(path.read_bytes())
    parse(path)
    warnings.simplefilter("error", RuntimeWarning)

    def attempt(content):
        path.write_bytes(content)
        with suppress(SlidescoutError):
            parse(path)

    caps = [f"-max_total_time={seconds}", "-timeout=10", "-rss_limit_mb=2000", "-max_len=8192"]
    atheris.Setup([sys.argv[0], str(corpus), "-seed=1", *caps], attempt, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"Name one of: {', '.join(TARGETS)}.")
    with tempfile.TemporaryDirectory() as scratch:
        fuzz(sys.argv[1], int((sys.argv[2:] or [120])[0]), Path(scratch))
