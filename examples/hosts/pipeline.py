"""Fits many tumours in a pool of processes. Usage: python3 pipeline.py INPUT..."""

import multiprocessing
import sys
from functools import partial

import clonal

if __name__ == "__main__":
    paths = sys.argv[1:]
    with multiprocessing.Pool() as pool:
        results = pool.map(partial(clonal.fit, progress=False), paths)
    for path, result in zip(paths, results, strict=True):
        clones = result.clones
        print(f"{path}\t{clones.clone.max()}\t{1 - clones.prevalence[0]:.6g}")
