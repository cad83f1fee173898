"""A job's tables, from memory or from a result folder."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd

from ._library import StrPath
from .errors import FileError, InputError

# A folder may also hold the user's own files, which must not stray into a report.
TABLE_NAMES = [
    *["summary", "clones", "solutions", "mutations", "genotypes", "segments", "sites"],
    *["events", "measured", "regions", "relations", "draw", "warnings"],
    *["trees", "factors", "orders", "predictions", "edges", "alternatives", "ancestries"],
    *["ranking", "interactions", "subgroups"],
    *["tumours", "tuning", "trace"],
    *["pyclone", "calls"],
    *["true_clones", "true_segments", "true_mutations", "true_classes", "true_trees"],
]
# Text, whatever it looks like: sample 007 is not 7, and a gene may be called NA.
GENE_COLUMNS = {"gene", "ancestors", "node", "first", "second"}
NAME_COLUMNS = {"sample_id", "mutation_id", "tumour_id", "group", "chrom", *GENE_COLUMNS}
NAME_COLUMNS |= {"name", "regions", "private_to", "key", "value", "message"}
REAL = re.compile(r"(NA|-?\d+\.\d+(e[-+]\d+)?)$")
NUMBER = re.compile(r"(NA|-?\d[\d.,]*([eE][-+]\d+)?)$")
ESCAPE = re.compile(r"%(22|3B)|(?<!\w)%(3D|2B|2D|40)")


class Result(Mapping[str, "pd.DataFrame"]):
    """Data frames by name, as `result["clones"]` or `result.clones`.

    It outlives its fit and can be pickled.
    """

    def __init__(self, tables: Mapping[str, pd.DataFrame]) -> None:
        self._tables = dict(tables)

    @classmethod
    def read(cls, folder: StrPath) -> "Result":
        """Reads a folder that a program or `write` made. Names keep the files' %XX escapes."""
        paths = {name: Path(folder, f"{name}.tsv") for name in TABLE_NAMES}
        if not paths["summary"].exists():
            raise FileError(f"'{folder}' is not a result folder: it has no summary.tsv")
        return cls({name: _read_table(path) for name, path in paths.items() if path.exists()})

    @property
    def warnings(self) -> list[str]:
        """The summary's reasons to doubt the fit. `result["warnings"]` has their codes too."""
        return list(self.summary.value[self.summary.key == "warning"])

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self._tables[name]

    def __getattr__(self, name: str) -> pd.DataFrame:
        tables = vars(self).get("_tables", {})  # Unpickling asks before there are any.
        if name not in tables:
            raise AttributeError(f"there is no table {name!r} among {list(tables)}")
        return tables[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Result):
            return NotImplemented
        return self.keys() == other.keys() and all(self[name].equals(other[name]) for name in self)

    def __repr__(self) -> str:
        sizes = ", ".join(f"{name} ({len(table)} rows)" for name, table in self.items())
        return "\n".join([f"Result: {sizes}", *(f"warning: {text}" for text in self.warnings)])


def unescape(text: str) -> str:
    """Gives names their quotes, semicolons and leading signs again, to show them to a reader."""
    return ESCAPE.sub(lambda match: unquote(match[0]), text)


def _read_table(path: Path) -> pd.DataFrame:
    """The first rows show the reals. Of other columns, only the distinct cells are parsed."""
    options = {"sep": "\t", "keep_default_na": False}
    try:
        header, *first = pd.read_csv(path, dtype=object, header=None, nrows=30, **options).values
        if len(set(header) - {""}) < max(len(header), 2):
            raise ValueError("the first line is not a header of tab-separated columns")
        names = NAME_COLUMNS if "clone" in header else NAME_COLUMNS | {"parent"}  # Or it is a gene.
        reals = {key for row in first for key in header[[bool(REAL.match(c)) for c in row]]} - names
        types = {key: float if key in reals else "category" for key in header}
        table = pd.read_csv(path, dtype=types, na_values={k: ["NA", ""] for k in reals}, **options)
        columns = {
            key: cells.to_numpy() if key in reals else _parse(cells.array, key in names)
            for key, cells in table.items()
        }
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error
    return pd.DataFrame(columns, copy=False)


def _parse(cells: pd.Categorical, is_name: bool) -> Any:
    """A missing real is NA, and a missing integer or name is an empty cell."""
    distinct = cells.categories.to_numpy(object)
    values = distinct.copy()
    values[distinct == ""] = None
    if not is_name and (not any(distinct) or any(map(NUMBER.match, distinct))):
        values = pd.to_numeric(np.where(distinct == "NA", "", distinct))
        if (distinct == "").any():
            values = pd.Series(values).convert_dtypes().array
    return values[cells.codes]
