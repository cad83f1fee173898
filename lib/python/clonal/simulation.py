"""Simulated tumours and cohorts."""

from ._frames import make_frame
from ._library import SimulationHandle, StrPath, encode, lib, list_names
from ._model import Setting, make_model
from .result import Result


def simulate(*, output: StrPath | None = None, **settings: Setting) -> Result:
    """Draws a scenario, as `clonal-simulate` does: `sites` is the input, and the rest the truth."""
    handle = SimulationHandle()
    lib.clonal_simulation_init(handle, make_model("simulate", settings))
    if output is not None:
        lib.clonal_simulation_write(handle, encode(output))
    names = list_names(lib.clonal_simulation_table_name, handle)
    return Result(
        {name: make_frame(lib.clonal_simulation_table, handle, encode(name)) for name in names}
    )
