"""Read counts from files and data frames."""

from collections.abc import Mapping, Sequence

import pandas as pd

from ._frames import make_table, to_frame, to_table
from ._library import DatasetHandle, StrPath, decode, encode, lib
from ._model import SCOPES, Setting, make_model
from .errors import ArgumentError


class Dataset:
    """Files and data frames, read once and joined by sample and position.

    It never changes, so any number of fits and threads can share it. `settings` are those that say
    how files are read.
    """

    def __init__(self, *sources: "StrPath | pd.DataFrame", **settings: Setting) -> None:
        self._settings = settings
        self._handle = DatasetHandle()
        lib.clonal_dataset_init(self._handle, make_model("input", settings))
        for source in sources:
            if isinstance(source, pd.DataFrame):
                lib.clonal_dataset_add_table(self._handle, to_table(source))
            else:
                lib.clonal_dataset_read(self._handle, encode(source))

    def table(self, name: str) -> pd.DataFrame:
        """Makes "sites", the joined data, or "rows", the count of rows read, used and set aside."""
        return to_frame(make_table(lib.clonal_dataset_table, self._handle, encode(name)))

    def __repr__(self) -> str:
        return decode(lib.clonal_dataset_dump(self._handle)).rstrip()


def gather(
    sources: Sequence["StrPath | pd.DataFrame | Dataset"], settings: Mapping[str, Setting]
) -> tuple[DatasetHandle, dict[str, Setting]]:
    """A job's dataset, and its settings together with any that the dataset was read with."""
    if not any(isinstance(source, Dataset) for source in sources):
        shared = {key: settings[key] for key in settings if SCOPES.get(key) in ("common", "input")}
        return Dataset(*sources, **shared)._handle, dict(settings)
    dataset, *others = sources
    if others or not isinstance(dataset, Dataset):
        raise ArgumentError("a Dataset cannot be joined to other sources")
    return dataset._handle, {**dataset._settings, **settings}
