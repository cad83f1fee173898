"""Living in a Python process: closing, threads, processes, Ctrl-C and the terminal."""

import io
import multiprocessing
import os
import pickle
import signal
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

import clonal
from clonal import _solver
from support import TIME_LIMIT, TUMOUR


def test_a_closed_solver_refuses_every_use(tumour):
    with clonal.Sampler(tumour.sites) as sampler:
        steps = iter(sampler)
        next(steps)
        handle = weakref.ref(sampler._handle)
    assert handle() is None
    sampler.close()
    assert repr(sampler) == "<closed Sampler>"
    for use in (sampler.step, sampler.result, lambda: sampler.prevalences, lambda: next(steps)):
        with pytest.raises(clonal.StateError, match="closed"):
            use()


@pytest.mark.parametrize("kind", [clonal.Dataset, clonal.Sampler])
def test_a_handle_cannot_be_pickled(tumour, kind):
    with pytest.raises(TypeError):
        pickle.dumps(kind(tumour.sites))


def test_closing_stops_another_thread_safely(tumour):
    def sweep(sampler):
        while True:
            sampler.gibbs_sweep()

    with ThreadPoolExecutor(2) as pool:
        with clonal.Sampler(tumour.sites) as sampler:
            workers = [pool.submit(sweep, sampler) for _ in range(2)]
            sampler.step()
        assert all(isinstance(w.exception(TIME_LIMIT), clonal.StateError) for w in workers)


def test_threads_share_a_dataset(tumour, tumour_fit):
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(clonal.fit, [clonal.Dataset(tumour.sites)] * 3)) == [tumour_fit] * 3


def test_python_runs_while_the_library_does(tmp_path):
    """Neither end of a pipe opens without the other, so holding the GIL here would hang."""
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(clonal.Dataset, pipe)
        pipe.write_bytes(TUMOUR.read_bytes())
        assert reading.result().table("sites").equals(clonal.Dataset(TUMOUR).table("sites"))


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_pool_works_after_a_threaded_fit(tumour, start):
    fit = partial(clonal.fit, threads=2)
    expected = fit(tumour.sites)
    with multiprocessing.get_context(start).Pool(1) as pool:
        assert pool.apply_async(fit, [tumour.sites]).get(TIME_LIMIT) == expected
        with pytest.raises(clonal.FileError, match="absent"):
            pool.apply_async(fit, ["absent.tsv"]).get(TIME_LIMIT)


def test_ctrl_c_leaves_a_fit_that_can_go_on(tumour, tumour_fit):
    class Interrupted(clonal.Sampler):
        def step(self):
            more = super().step()
            signal.raise_signal(signal.SIGINT)
            return more

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with Interrupted(tumour.sites) as sampler:
        with pytest.raises(KeyboardInterrupt):
            sampler.run()
        signal.signal(signal.SIGINT, previous)
        assert sampler.progress < 1
        sampler.__class__ = clonal.Sampler
        sampler.run()
        assert sampler.result() == tumour_fit


@pytest.mark.parametrize(
    ("terminal", "progress", "shown"),
    [(True, True, True), (False, True, False), (True, False, False)],
)
def test_long_work_shows_a_bar_on_a_terminal(monkeypatch, cohort, terminal, progress, shown):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(_solver, "BAR_DELAY", -1)
    clonal.fit_cohort(cohort.sites, progress=progress)
    assert ("%|" in screen.getvalue()) == shown
