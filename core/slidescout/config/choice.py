"""A plugin as a config names it."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator


class Choice(BaseModel):
    """Written as `grid`, or as `{name: grid, stride: 0.5}`."""

    model_config = ConfigDict(extra="allow", frozen=True)

    name: str

    @model_validator(mode="before")
    @classmethod
    def _from_bare_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value

    @property
    def options(self) -> dict[str, Any]:
        return dict(self.model_extra or {})
