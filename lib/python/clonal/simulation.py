"""Simulated tumours and cohorts."""

from functools import partial

from ._frames import to_frames
from ._library import SimulationHandle, StrPath, encode, lib
from ._model import Setting, make_model
from .result import Result


def simulate(*, output: StrPath | None = None, **settings: Setting) -> Result:
    """Draws a scenario, as `clonal-simulate` does: `sites` is the input, and the rest the truth."""
    handle = SimulationHandle()
    lib.clonal_simulation_init(handle, make_model("simulate", settings))
    if output is not None:
        lib.clonal_simulation_write(handle, encode(output))
    name_at = partial(lib.clonal_simulation_table_name, handle)
    return Result(to_frames(name_at, partial(lib.clonal_simulation_table, handle)))
