"""Every public function, called with each bad argument in turn, answers with an error."""

import ctypes
import math
import os
from ctypes import POINTER, byref, c_char_p, c_double, c_int32, c_int64, c_size_t, c_void_p

import pytest

from clonal import errors
from clonal._library import PROTOTYPES, Handle, Status
from support import COHORT

ERROR_ARGUMENT = -1
HUGE = 2**62
MAY_BE_NULL = {("clonal_dataset_init", 1)}
INDICES = {
    "clonal_setting_describe": [0],
    "clonal_table_column_name": [1],
    "clonal_table_text": [2],
    "clonal_sampler_sample_name": [1],
    "clonal_sampler_prevalence": [1, 2],
    "clonal_sampler_set_prevalences": [1, 3],
}
FUNCTIONS = [name for name, types in PROTOTYPES.items() if types[1:] and "finalize" not in name]

# A second view of the library, with none of the package's checks in the way.
raw = ctypes.CDLL(os.environ["CLONAL_LIBRARY"])
raw.clonal_error_message.restype = c_char_p


def is_pointer(kind):
    return kind not in (c_size_t, c_double)


def make(kind, *arguments):
    handle = c_void_p()
    assert getattr(raw, f"clonal_{kind}_init")(byref(handle), *arguments) == 0
    return handle


@pytest.fixture(scope="module")
def handles():
    made = {"model": make("model"), "table": make("table", c_size_t(1))}
    assert raw.clonal_table_add_texts(made["table"], b"name", (c_char_p * 1)(b"x")) == 0
    for name, value in (b"snp-count", b"0"), (b"mutation-count", b"20"):
        assert raw.clonal_model_set(made["model"], name, value) == 0
    made["simulation"] = make("simulation", made["model"])
    sites, tumour = c_void_p(), make("dataset", None)
    assert raw.clonal_simulation_table(made["simulation"], b"sites", byref(sites)) == 0
    assert raw.clonal_dataset_add_table(tumour, sites) == 0
    made["sampler"] = make("sampler", made["model"], tumour)
    made["dataset"] = make("dataset", None)
    assert raw.clonal_dataset_read(made["dataset"], bytes(COHORT)) == 0
    made["cohort"] = make("cohort", made["model"], made["dataset"])
    yield made
    for kind, handle in [*made.items(), ("table", sites), ("dataset", tumour)]:
        getattr(raw, f"clonal_{kind}_finalize")(handle)


def plausible(kind, handles):
    if issubclass(kind, Handle):
        return handles[kind.__name__.removesuffix("Handle").lower()]
    if kind is c_char_p:
        return b"name"
    if kind is c_size_t:
        return c_size_t(0)
    if kind is c_double:
        return c_double(1)
    if kind is POINTER(c_char_p):
        return (c_char_p * 1)(b"name")
    if kind in (POINTER(c_int32), POINTER(c_int64), POINTER(c_double), POINTER(c_size_t)):
        return (kind._type_ * 1)()
    return byref(c_void_p())


def call_with(name, position, bad, handles):
    """What the function returns, and the message that it leaves."""
    result, *parameters = PROTOTYPES[name]
    arguments = [plausible(kind, handles) for kind in parameters]
    if name == "clonal_cohort_predict":  # With a count of 0, no genes are needed.
        arguments[2] = c_size_t(1)
    arguments[position] = bad
    raw.clonal_model_get(handles["model"], b"stale")
    function = raw[name]
    function.restype = ctypes.c_int if result is Status else result
    answer = function(*arguments)
    message = raw.clonal_error_message().decode()
    assert "stale" not in message, f"{name}, argument {position}"
    if result is Status:
        assert answer < 0
    else:
        assert math.isnan(answer) if result is c_double else not answer
    return answer, message


@pytest.mark.parametrize("name", FUNCTIONS)
def test_null(name, handles, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result, *parameters = PROTOTYPES[name]
    pointers = [at for at, kind in enumerate(parameters) if is_pointer(kind)]
    assert pointers
    for position in pointers:
        if (name, position) not in MAY_BE_NULL:
            answer, message = call_with(name, position, None, handles)
            assert "NULL" in message
            assert result is not Status or answer == ERROR_ARGUMENT


@pytest.mark.parametrize("name", INDICES)
def test_index_out_of_range(name, handles):
    for position in INDICES[name]:
        _, message = call_with(name, position, c_size_t(HUGE), handles)
        assert str(HUGE) in message


@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf])
def test_not_finite(value, handles):
    assert raw.clonal_model_set_number(handles["model"], b"delta", c_double(value)) < 0
    assert b"delta" in raw.clonal_error_message()
    count = raw.clonal_sampler_clone_count(handles["sampler"]) + 1
    shares = (c_double * count)(value, 1)
    status = raw.clonal_sampler_set_prevalences(
        handles["sampler"], c_size_t(0), shares, c_size_t(count)
    )
    assert status == ERROR_ARGUMENT
    assert b"prevalence 0" in raw.clonal_error_message()


def test_an_m_step_needs_an_e_step(handles):
    assert errors.BY_STATUS[raw.clonal_cohort_m_step(handles["cohort"])] is errors.StateError


def test_finalize_accepts_null():
    finalizers = [name for name in PROTOTYPES if name.endswith("_finalize")]
    assert len(finalizers) == len(Handle.__subclasses__())
    for name in finalizers:
        raw[name](None)
