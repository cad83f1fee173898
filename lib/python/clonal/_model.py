"""Keyword arguments to the library's settings."""

import os
from collections.abc import Iterable, Mapping

import pandas as pd

from ._library import ModelHandle, StrPath, decode, encode, lib
from .errors import SettingError

Setting = StrPath | int | float | Iterable[str] | None


def _describe(field: str) -> list[str]:
    indices = range(lib.clonal_setting_count())
    return [decode(lib.clonal_setting_describe(index, encode(field))) for index in indices]


KEYWORDS = [name.replace("-", "_") for name in _describe("name")]
SCOPES = dict(zip(KEYWORDS, _describe("scope"), strict=True))


def settings() -> pd.DataFrame:
    """Every setting, by keyword, with its type, default, range, scope and help."""
    fields = {field: _describe(field) for field in ("type", "default", "range", "scope", "help")}
    return pd.DataFrame(fields, index=pd.Index(KEYWORDS, name="name"))


def _spell(value: Setting) -> StrPath:
    """A value as the programs would take it."""
    if isinstance(value, str | os.PathLike):
        return value
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ",".join(map(str, value)) if isinstance(value, Iterable) else str(value)


def make_model(scope: str, values: Mapping[str, Setting]) -> ModelHandle:
    """A model for a job of this scope. None leaves a setting at its default."""
    model = ModelHandle()
    lib.clonal_model_init(model)
    for name, value in values.items():
        if SCOPES.get(name, scope) not in (scope, "common", "input"):
            raise SettingError(f"{name} is a {SCOPES[name]} setting, and has no effect here")
        if value is not None:
            lib.clonal_model_set(model, encode(name), encode(_spell(value)))
    return model
