"""Data frames to and from the library's tables, a column at a time."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ._library import TYPE_INTEGER, TYPE_REAL, TableHandle, decode, encode, lib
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
        codes, distinct = column.factorize()
        levels = "\0".join([*map(str, distinct.tolist()), ""]).encode(errors="surrogateescape")
        if levels.count(0) != len(distinct):
            raise InputError(f"column {decode(name)} holds a NUL character")
        lib.clonal_table_add_codes(table, name, pointer(codes, ctypes.c_int32), levels, len(levels))


def _filled(column: pd.Series, dtype: type, missing: float) -> Any:
    """Only pandas's own nullable types need a fill, and with it a copy."""
    if isinstance(column.dtype, np.dtype):
        return column.to_numpy()
    return column.to_numpy(dtype, na_value=missing)


def make_frame(function: Callable[..., int], *arguments: object) -> pd.DataFrame:
    """Calls a function whose last parameter receives a table, and makes a frame of that."""
    table = TableHandle()
    function(*arguments, table)
    return to_frame(table)


def to_frame(table: TableHandle) -> pd.DataFrame:
    count = lib.clonal_table_column_count(table)
    names = [lib.clonal_table_column_name(table, index) for index in range(count)]
    return pd.DataFrame({decode(name): _column(table, name) for name in names}, copy=False)


def _column(table: TableHandle, name: bytes) -> Any:
    kind = lib.clonal_table_column_type(table, name)
    if kind == TYPE_REAL:
        return _view(table, lib.clonal_table_reals(table, name))
    if kind == TYPE_INTEGER:
        values = _view(table, lib.clonal_table_integers(table, name))
        missing = values == MISSING_INTEGER
        return pd.arrays.IntegerArray(values, missing) if missing.any() else values
    size = ctypes.c_size_t()
    text = lib.clonal_table_levels(table, name, size)
    levels = np.array(decode(ctypes.string_at(text, size.value)).split("\0"), dtype=object)
    levels[-1] = None  # The empty piece after the last NUL, which the missing code -1 selects.
    return levels.take(_view(table, lib.clonal_table_codes(table, name)))


def _view(table: TableHandle, cells: Any) -> Any:
    """An array over the table's own memory, which keeps the table alive in place of a copy."""
    array = cells._type_ * lib.clonal_table_row_count(table)
    memory = array.from_address(ctypes.addressof(cells.contents))
    memory.table = table
    return np.frombuffer(memory, cells._type_)
