"""What a fit found, in a few plain sentences for the head of its report."""

from collections.abc import Iterator, Sequence

import pandas as pd

from .plot._clusters import OTHERS
from .plot._cohort import likeliest_subgroups, of_group
from .plot._history import SURE, History
from .plot._progression import leading_orders
from .result import Result

MOST_NAMED = 6  # In one sentence.
PRESENT = 0.05  # The CCF from which a sample has a clone.
LIKELY = 0.9  # The probability from which a driver is called clonal, or subclonal.
FEWEST_ORDERED = 4.5  # Five tumours that agree are the fewest whose interval excludes one half.


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _join(names: Sequence[object]) -> str:
    words = [str(name) for name in names[:MOST_NAMED]]
    words += [f"{len(names) - MOST_NAMED:,} more"] if names[MOST_NAMED:] else []
    return f"{', '.join(words[:-1])} and {words[-1]}" if words[1:] else words[0]


def _range(values: pd.Series, form: str) -> str:
    return " to ".join(dict.fromkeys(format(end, form) for end in (values.min(), values.max())))


def of_tumour(result: Result) -> Iterator[str]:
    """Each item is a paragraph."""
    history = History(result)
    for topic in (_overview, _shape, _drivers, _doubts):
        if text := " ".join(topic(history)):
            yield text


def _overview(history: History) -> Iterator[str]:
    clones, samples = _count(len(history.order), "tumour clone"), len(history.samples)
    yield f"The best fit has {clones} in {_count(samples, 'sample')}."
    ploidy = history.ploidy
    purity = _range(history.purity, ".0%") if history.purity.notna().any() else "unknown"
    yield f"Purity is {purity}" + (
        f", and ploidy is {_range(ploidy, '.1f')}." if ploidy.notna().any() else "."
    )
    for clone in history.order:
        for doubling in history.doublings(clone).itertuples():
            when = f", after {doubling.time_low:.0%} to {doubling.time_high:.0%} of its mutations"
            yield f"The genome doubled in clone {clone}{when * pd.notna(doubling.time)}."


def _shape(history: History) -> Iterator[str]:
    founders, counts = history.children(0), history.clones.mutations
    if founders[1:] and history.result.solutions.independent.iloc[0]:
        yield "The clones were fitted independently, with no tree."
    elif founders[1:]:
        yield f"Clones {_join(founders)} share no tumour ancestor."
    elif counts.any() and history.clusters_are_clones:
        trunk = counts[founders[0]]
        yield f"The trunk has {trunk:,} of the tree's {_count(counts.sum(), 'mutation')}."
    if "mutations" in history.result:
        classes = history.mutations.drop_duplicates("mutation_id")["class"].value_counts()
        others = [
            f"{OTHERS[key][0].lower()} ({classes[key]:,})" for key in OTHERS if key in classes
        ]
        if others:
            yield f"Set apart from the clones: {_join(others)}."
    private = history.ccf.index[(history.ccf >= PRESENT).sum(axis=1) == 1]
    if len(private) and history.samples[1:]:
        subject = "Clones {} are each" if len(private) > 1 else "Clone {} is"
        where = f"under a CCF of {PRESENT:.0%} in all samples but one"
        yield f"{subject.format(_join(list(private)))} {where}."


def _drivers(history: History) -> Iterator[str]:
    if history.drivers.empty or history.drivers.clonal_probability.isna().all():
        return
    calls: dict[str, list[str]] = {}
    for _, rows in history.drivers.sort_values(["cluster_id", "name"]).groupby(
        "mutation_id", sort=False
    ):
        name, clone = rows["name"].iloc[0], rows.cluster_id.iloc[0]
        on_tree = rows["class"].iloc[0] == "clone"
        call = _clonality(rows.clonal_probability) if on_tree else "In no clone"
        calls.setdefault(call, []).append(f"{name} (clone {clone})" if on_tree else name)
    for call, names in calls.items():
        yield f"{call}: {_join(list(dict.fromkeys(names)))}."


def _clonality(probability: pd.Series) -> str:
    """From a mutation's chance of being clonal in each sample."""
    clonal, subclonal = probability >= LIKELY, probability <= 1 - LIKELY
    if clonal.all():
        return "Clonal in every sample" if len(probability) > 1 else "Clonal"
    if subclonal.all():
        return "Subclonal"
    if not subclonal.any():
        return "May be clonal"
    return "Clonal in some samples only" if clonal.any() else "Not clonal in every sample"


def _doubts(history: History) -> Iterator[str]:
    chances = history.clones.edge_probability.dropna().sort_values(kind="stable")
    doubted = [f"{clone} ({chance:.0%})" for clone, chance in chances[chances < SURE].items()]
    if doubted:
        yield f"The parent is in doubt for clone{'s' * (len(doubted) > 1)} {_join(doubted)}."
    rivals = history.result.solutions.drop_duplicates("solution")
    weight = rivals.weight[rivals.doubled != rivals.doubled.iloc[0]].sum()
    if weight > 1 - SURE:
        yield f"Fits that differ on whether the genome doubled hold {weight:.0%} of the weight."


def of_cohort(result: Result, group: str | None) -> Iterator[str]:
    """Each item is a paragraph."""
    trees = of_group(result, "trees", group)
    tumours, genes = trees.tumour_id.nunique(), trees.gene.nunique()
    subject = "The cohort" if group is None else f"The group {group}"
    sentences = [f"{subject} has {_count(tumours, 'tumour')} mutated in {_count(genes, 'gene')}."]
    if "subgroups" in result:
        sizes = likeliest_subgroups(result, group).subgroup.value_counts().sort_index()
        split = f"They fall into {len(sizes)} subgroups, of {_join(list(sizes))} tumours."
        sentences.append(split if len(sizes) > 1 else "No subgroups were found.")
    yield " ".join(sentences)
    yield " ".join(_timing(result, group))


def _timing(result: Result, group: str | None) -> Iterator[str]:
    if "ranking" in result:
        ranking = of_group(result, "ranking", group)
        early, late = ranking.gene[ranking.low > 0.5], ranking.gene[ranking.high < 0.5][::-1]
        for word, genes in (("Early", early), ("Late", late)):
            if len(genes):
                yield f"{word}: {_join(list(genes))}."
    clear = leading_orders(result, group).query("clear")
    if clear.empty:
        yield "No pair of genes has a clear order."
        return
    # Each pair is judged alone, so say how many would pass if no gene tended to come first.
    orders = of_group(result, "orders", group)
    judged = max(int((orders.before + orders.after >= FEWEST_ORDERED).sum()) // 2, len(clear))
    yield (
        f"The 95% interval favours one order in {len(clear):,} of {_count(judged, 'pair')} of "
        f"genes with enough tumours; chance alone would give about {(1 - SURE) * judged:,.1f}."
    )
    best = clear.iloc[0]
    yield (
        f"The best supported is {best['first']} before {best.second}, in {best.before:,.0f} "
        f"tumours against {best.after:,.0f}."
    )
