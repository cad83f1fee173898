"""Measures libclonal, and prints Markdown tables. Run it through `make bench`."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import accuracy
import features
import readers
import real
import scaling
from harness import BUILD, print_machine, run


def kernels() -> None:
    print(run([BUILD / "bench/kernels"]).printed, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="default: all")
    parser.add_argument("--data", type=Path, help="a folder of real files; see real.py")
    parser.add_argument("--peers", type=Path, help="a folder of other programs; see real.py")
    options = parser.parse_args()

    parts: dict[str, Callable[[], None]] = {
        "tumours": accuracy.tumours,
        "nuisances": accuracy.nuisances,
        "cohorts": accuracy.cohorts,
        "scaling": scaling.scaling,
        "steps": features.steps,
        "phases": features.phases,
        "readers": readers.readers,
        "plots": features.plots,
        "kernels": kernels,
    }
    if options.data:
        parts["real"] = partial(real.real, options.data.absolute())
    if options.peers:
        data = options.data and options.data.absolute()
        parts["peers"] = partial(real.peers, options.peers.absolute(), data)
    if not set(options.parts) <= set(parts):
        parser.error(f"the parts are {', '.join(parts)}; real needs DATA, and peers needs PEERS")

    print_machine()
    for name in options.parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
