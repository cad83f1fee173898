"""The Hintra paper's experiments on simulated cohorts. Run it through `make experiments`."""

import statistics
from collections.abc import Iterator

from harness import FIRST_SEED, Job, Row, duration, least_cost, print_machine, print_table, program

import clonal

REPEATS = 10  # As in the paper.
NOISE = 0.05
METHODS: dict[str, dict[str, str | float]] = {
    "Stand-alone": {"iterations": 0},
    "Paper": {"method": "paper"},
    "Default": {},
}

# Each scenario's shares of ambiguous tumours. All of scenario A's are ambiguous.
EXPERIMENTS: list[tuple[str, str, list[float | None]]] = [
    ("One chain (Figure 5)", "hintra-chain", [0.1, 0.3, 0.5]),
    ("Scenario A (Figure 6)", "hintra-a", [None]),
    ("Scenario B (Figure 7)", "hintra-b", [0.06, 0.1, 0.14]),
]

# Table 1. One factor varies at a time, and the others keep their middle values.
FACTORS: dict[str, tuple[float, float, float]] = {
    "Tumours": (20, 40, 60),
    "Genes a tumour": (3, 4, 5),
    "Combinations": (1, 5, 10),
    "Delta": (0.025, 0.05, 0.1),
    "Threads": (2, 4, 6),
}


def accuracy_row(scenario: str, samples: int, noise: float, ambiguity: float | None) -> Row:
    settings: dict[str, str | float] = {"sample_count": samples, "fraction_noise": noise}
    if ambiguity is not None:
        settings["ambiguity"] = ambiguity
    seeds = range(FIRST_SEED, FIRST_SEED + REPEATS)
    cohorts = [clonal.simulate(output=None, scenario=scenario, seed=n, **settings) for n in seeds]
    row = {"Samples": str(samples), "Noise": f"{noise:g}", "Ambiguous": f"{ambiguity or 1:.0%}"}
    for name, method in METHODS.items():
        ratios = [true_positive_ratio(cohort, method) for cohort in cohorts]
        row[name] = f"{statistics.mean(ratios):.3f} ± {statistics.stdev(ratios):.3f}"
    return row


def true_positive_ratio(truth: clonal.Result, method: dict[str, str | float]) -> float:
    with clonal.Cohort(truth.sites, resume=None, **method) as cohort:
        cohort.run(progress=False)
        return clonal.metrics.true_positive_ratio(truth.true_trees, cohort.table("trees"))


def accuracy_rows(scenario: str, ambiguities: list[float | None]) -> Iterator[Row]:
    """As in the paper, more samples are tried on the hardest case alone."""
    for noise in (0, NOISE):
        for ambiguity in ambiguities:
            yield accuracy_row(scenario, 1, noise, ambiguity)
    for samples in (2, 4):
        yield accuracy_row(scenario, samples, NOISE, ambiguities[-1])


def cost_row(factor: str, value: float) -> Row:
    chosen = {name: values[1] for name, values in FACTORS.items()} | {factor: value}
    tumours, genes, combinations, delta, threads = chosen.values()
    sizes = f"--tumour-count {tumours} --chain-length {genes} --combinations {combinations}"
    path = Job(factor, f"hintra-chain {sizes}").input()
    row = {"Factor": factor, "Value": str(value)}
    for name, method in METHODS.items():
        options = " ".join(f"--{key} {text}" for key, text in (method | {"delta": delta}).items())
        cost = least_cost(program("cohort", path, options, int(threads)))
        row[name] = f"{duration(cost.seconds)}, {cost.megabytes:.0f} MB"
    return row


def main() -> None:
    print_machine()
    note = f"True positive ratio: the mean and standard deviation of {REPEATS} cohorts."
    for title, scenario, ambiguities in EXPERIMENTS:
        print_table(title, note, accuracy_rows(scenario, ambiguities))
    print_table(
        "Time and memory (Table 1 and Figure 8)",
        "Whole processes. One factor varies at a time, and the others keep their middle values.",
        (cost_row(factor, value) for factor, values in FACTORS.items() for value in values),
    )


if __name__ == "__main__":
    main()
