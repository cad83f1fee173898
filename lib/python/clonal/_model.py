"""Keyword arguments to the library's settings."""

import os
from collections.abc import Iterable, Mapping
from typing import TypeAlias

import pandas as pd

from ._frames import to_table
from ._library import ModelHandle, StrPath, decode, encode, lib
from .errors import SettingError

Setting: TypeAlias = StrPath | int | float | Iterable[str] | pd.DataFrame | None


def _describe(field: str) -> list[str]:
    indices = range(lib.clonal_setting_count())
    return [decode(lib.clonal_setting_describe(index, encode(field))) for index in indices]


KEYWORDS = [name.replace("-", "_") for name in _describe("name")]
SCOPES = dict(zip(KEYWORDS, _describe("scope"), strict=True))
TABLE_COLUMNS = {
    "clusters": ["mutation_id", "cluster_id"],
    "tree": ["clone", "parent"],
    "exclude": ["name"],
    "drivers": ["name"],
}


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


def _tabulate(name: str, value: Iterable[object]) -> pd.DataFrame:
    """A mapping or a series gives each key its value, and any other collection lists names."""
    columns = TABLE_COLUMNS[name]
    if isinstance(value, pd.DataFrame):
        return value
    if len(columns) == 2:
        if not isinstance(value, Mapping | pd.Series):
            raise SettingError(f"{name} takes a path, a data frame, or a mapping from {columns[0]}")
        return pd.DataFrame(list(value.items()), columns=columns)
    return pd.DataFrame({columns[0]: [str(item) for item in value]}, dtype=object)


def make_model(scope: str, values: Mapping[str, Setting]) -> ModelHandle:
    """A model for a job of this scope. None leaves a setting at its default."""
    model = ModelHandle()
    lib.clonal_model_init(model)
    for name, value in values.items():
        if SCOPES.get(name, scope) not in (scope, "common", "input"):
            raise SettingError(f"{name} is a {SCOPES[name]} setting, and has no effect here")
        if name in TABLE_COLUMNS and isinstance(value, Iterable) and not isinstance(value, str):
            lib.clonal_model_set_table(model, encode(name), to_table(_tabulate(name, value)))
        elif isinstance(value, pd.DataFrame):
            raise SettingError(f"{name} does not take a table")
        elif value is not None:
            lib.clonal_model_set(model, encode(name), encode(_spell(value)))
    return model
