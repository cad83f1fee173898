"""Data frames to and from the library's tables, a column at a time."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ._library import TYPE_INTEGER, TYPE_REAL, TableHandle, decode, encode, lib, list_names
from .errors import InputError

MISSING_INTEGER = np.iinfo(np.int64).min


def pointer(values: Any, kind: Any) -> Any:
    """The values as a C array of `kind`. The pointer keeps them alive."""
    return np.ascontiguousarray(values, kind).ctypes.data_as(ctypes.POINTER(kind))


def to_table(frame: pd.DataFrame) -> TableHandle:
    """Copies a frame's columns, and any named index, into a table."""
    table = TableHandle()
    lib.clonal_table_init(table, len(frame))
    for name in frame.index.names:
        if name is not None and name not in frame.columns:
            _add_column(table, encode(str(name)), frame.index.get_level_values(name))
    for name, column in frame.items():
        _add_column(table, encode(str(name)), column)
    return table


def _add_column(table: TableHandle, name: bytes, column: pd.Series) -> None:
    if column.dtype.kind in "iu":
        values = _filled(column, np.int64, MISSING_INTEGER)
        lib.clonal_table_add_integers(table, name, pointer(values, ctypes.c_int64))
    elif column.dtype.kind == "f":
        values = _filled(column, np.float64, np.nan)
        lib.clonal_table_add_reals(table, name, pointer(values, ctypes.c_double))
    else:
        try:
            # The library merges repeats faster than pandas does, so each row can be a level.
            _add_codes(table, name, np.arange(len(column)), np.asarray(column).tolist())
        except TypeError:  # Some value is missing, or is not a string.
            codes, distinct = column.factorize()
            _add_codes(table, name, codes, [str(value) for value in distinct.tolist()])


def _add_codes(table: TableHandle, name: bytes, codes: Any, strings: list[str]) -> None:
    levels = "\0".join([*strings, ""]).encode(errors="surrogateescape")
    if levels.count(0) != len(strings):
        raise InputError(f"column {decode(name)} holds a NUL character")
    lib.clonal_table_add_codes(table, name, pointer(codes, ctypes.c_int32), levels, len(levels))


def _filled(column: pd.Series, dtype: type, missing: float) -> Any:
    """Only pandas's own nullable types need a fill, and with it a copy."""
    if isinstance(column.dtype, np.dtype):
        return column.to_numpy()
    return column.to_numpy(dtype, na_value=missing)


def make_table(function: Callable[..., int], *arguments: object) -> TableHandle:
    """Calls a function whose last parameter receives a table."""
    table = TableHandle()
    function(*arguments, table)
    return table


def to_frame(table: TableHandle, known: dict[bytes, Any] | None = None) -> pd.DataFrame:
    """Tables that pass one `known` share the strings of columns that have the same levels."""
    count = lib.clonal_table_column_count(table)
    names = [lib.clonal_table_column_name(table, index) for index in range(count)]
    known = {} if known is None else known
    return pd.DataFrame({decode(name): _column(table, name, known) for name in names}, copy=False)


def _column(table: TableHandle, name: bytes, known: dict[bytes, Any]) -> Any:
    kind = lib.clonal_table_column_type(table, name)
    if kind == TYPE_REAL:
        return _view(table, lib.clonal_table_reals(table, name))
    if kind == TYPE_INTEGER:
        values = _view(table, lib.clonal_table_integers(table, name))
        missing = values == MISSING_INTEGER
        return pd.arrays.IntegerArray(values, missing) if missing.any() else values
    size = ctypes.c_size_t()
    start = lib.clonal_table_levels(table, name, size)
    levels = ctypes.string_at(start, size.value)
    if levels not in known:
        strings = np.array(decode(levels).split("\0"), dtype=object)
        strings[-1] = None  # The empty piece after the last NUL, which the missing code -1 selects.
        known[levels] = pd.Series(strings, copy=False).array
    return known[levels][_view(table, lib.clonal_table_codes(table, name))]


def to_frames(
    name_at: Callable[[int], bytes | None], function: Callable[..., int]
) -> dict[str, pd.DataFrame]:
    """Every table of a handle, given its `_table_name` and `_table` functions."""
    known: dict[bytes, Any] = {}
    return {
        name: to_frame(make_table(function, encode(name)), known) for name in list_names(name_at)
    }


def _view(table: TableHandle, cells: Any) -> Any:
    """An array over the table's own memory, which keeps the table alive in place of a copy."""
    array = cells._type_ * lib.clonal_table_row_count(table)
    memory = array.from_address(ctypes.addressof(cells.contents))
    memory.table = table
    return np.frombuffer(memory, cells._type_)
