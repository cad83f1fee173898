"""A job's tables, from memory or from a result folder."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path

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
NAME_COLUMNS |= {"name", "regions"}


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


def _read_table(path: Path) -> pd.DataFrame:
    try:
        table = pd.read_csv(path, sep="\t", dtype=str, na_filter=False)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error
    names = NAME_COLUMNS if "clone" in table else NAME_COLUMNS | {"parent"}  # A clone, or a gene.
    table = table.reset_index(drop=True)  # One with no rows has no numbered index.
    return pd.DataFrame({name: _parse(cells, name in names) for name, cells in table.items()})


def _parse(cells: pd.Series, is_name: bool) -> pd.Series:
    """A missing real is NA, and a missing integer or name is an empty cell."""
    given = cells != ""
    if not is_name:
        with contextlib.suppress(ValueError):
            numbers = pd.to_numeric(cells.where(cells != "NA", ""))
            return numbers if given.all() else numbers.astype("Int64")
    return cells.where(given, None)
