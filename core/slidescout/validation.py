"""Turns wrong settings into one line that names the setting and the remedy."""

import reprlib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ValidationError

from slidescout_contracts import ConfigError

_BRIEF = reprlib.Repr(maxlevel=2, maxstring=120, maxother=120)


def suggest(wrong: str, choices: Iterable[str]) -> str:
    known = sorted(choices)
    if close := get_close_matches(wrong, known, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(known)}." if known else "There are none to choose from."


def validate[Model: BaseModel](model: type[Model], values: Mapping[str, Any], where: str) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # A misspelt key also leaves the right one missing, so it is the better thing to report.
        problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        key = ".".join(map(str, problem["loc"]))
        cause = problem["msg"].removeprefix("Value error, ").rstrip(".")
        if problem["type"] == "extra_forbidden":
            hint = suggest(key, model.model_fields) if len(problem["loc"]) == 1 else "Remove it."
            message = f"unknown setting '{key}'. {hint}"
        elif problem["type"] == "missing":
            message = f"'{key}' is required. Set it."
        elif key:
            message = f"'{key}' is {_BRIEF.repr(problem['input'])}: {cause}."
        else:
            message = f"{cause}."
        raise ConfigError(f"{where}: {message}") from error
