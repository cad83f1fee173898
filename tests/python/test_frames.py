"""Columns crossing to C and back."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest

import clonal
from clonal import _frames
from clonal._library import lib


def there_and_back(frame):
    return _frames.to_frame(_frames.to_table(frame))


@pytest.mark.parametrize(
    ("given", "returned"),
    [
        (np.array([-(2**62), 0, 2**62 + 1]), None),
        ([0.1, np.nan, -1e300], None),
        (["é細胞", None, "", "a\tb", "é細胞"], None),
        (pd.array([1, None, 3], "Int64"), None),
        (np.array([1, 255], np.uint8), [1, 255]),
        (np.array([0.5, 2], np.float32), [0.5, 2.0]),
        (np.arange(6, dtype=">i4")[::2], [0, 2, 4]),
        (pd.array([0.5, None], "Float64"), [0.5, np.nan]),
        (pd.array(["a", None], "string"), ["a", None]),
        (pd.Categorical(["b", None, "a"], ["unused", "a", "b"]), ["b", None, "a"]),
        (pd.Series([1, "X", np.nan, "1"]), ["1", "X", None, "1"]),
        ([True, False], ["True", "False"]),
        ([None, None], None),
    ],
)
def test_a_column_keeps_its_values(given, returned):
    expected = pd.DataFrame({"x": given if returned is None else returned})
    pd.testing.assert_frame_equal(there_and_back(pd.DataFrame({"x": given})), expected)


def test_a_table_of_no_rows_keeps_its_columns():
    empty = pd.DataFrame({"i": [1], "r": [1.0], "t": ["a"]})[:0]
    back = there_and_back(empty)
    assert back.empty
    assert {name: dtype.kind for name, dtype in back.dtypes.items()} == {
        "i": "i",
        "r": "f",
        "t": "O",
    }


def test_a_named_index_is_a_column():
    frame = pd.DataFrame({"mutation_id": ["a", "b"], "depth": [5, 6]})
    assert there_and_back(frame.set_index("mutation_id")).equals(frame)
    assert there_and_back(frame.set_index("mutation_id", drop=False)).equals(frame)


def test_a_nul_is_refused_rather_than_cut_short():
    with pytest.raises(clonal.InputError, match="column x holds a NUL"):
        _frames.to_table(pd.DataFrame({"x": ["a\0b", "c"]}))
    with pytest.raises(clonal.ArgumentError, match="NUL"):
        clonal.fit("tumour.tsv\0.bak")


def test_a_table_lives_as_long_as_any_of_its_columns():
    table = _frames.to_table(pd.DataFrame({"x": [1.5, 2.5], "y": [1, 2]}))
    values, alive = _frames.to_frame(table).x.to_numpy()[1:], weakref.ref(table)
    del table
    gc.collect()
    assert alive() is not None
    assert values.tolist() == [2.5]
    del values
    assert alive() is None


def test_calls_do_not_grow_with_rows(monkeypatch):
    calls = []

    class Counting:
        def __getattr__(self, name):
            calls.append(name)
            return getattr(lib, name)

    def count(rows):
        calls.clear()
        numbers = np.arange(rows)
        there_and_back(pd.DataFrame({"i": numbers, "r": numbers / 2, "t": numbers.astype(str)}))
        return len(calls)

    monkeypatch.setattr(_frames, "lib", Counting())
    assert count(1) == count(1000) > 0
