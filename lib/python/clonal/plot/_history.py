"""What the figures and the report read from a tumour's tables: its samples, tree and drivers."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from ..errors import ArgumentError
from ..result import Result, unescape

SURE = 0.95  # A probability below this is shown as a doubt.
MOST_NAMED_GENES = 30  # If no more mutations than this have a gene, someone chose them.
LARGE_EVENT = 10_000_000  # Bases.
PART_EVENT, WHOLE_EVENT = 0.25, 0.8  # Shares of a chromosome.
EVENT_SIGNS = {"gain": "+", "loss": "\N{MINUS SIGN}", "loh": "LOH "}
NO_EVENTS = pd.DataFrame(columns=["clone", "kind"])


def table(result: Result, name: str) -> pd.DataFrame:
    """A table that a figure cannot do without."""
    if name not in result:
        raise ArgumentError(f"this figure needs the table {name!r}, which the result lacks")
    return result[name]


class History:
    """One tumour's fit, in the samples asked for, or else in all of them in order of time."""

    def __init__(self, result: Result, samples: Sequence[str] | None = None) -> None:
        self.result = result
        rows = result.summary[["key", "value"]].to_numpy() if "summary" in result else []
        self.summary = {unescape(key): value for key, value in rows}
        known = list(table(result, "clones").sample_id.unique())
        for sample in samples or ():
            if sample not in known:
                raise ArgumentError(f"there is no sample {sample!r} among {known}")
        times = self._stated("time", known)
        self.times = times[list(samples)] if samples else times.sort_values(kind="stable")
        self.samples: list[str] = list(self.times.index)
        self.ploidy = self._stated("ploidy", self.samples)
        self.clones = result.clones.groupby("clone").first()
        self.parents: dict[int, int] = self.clones.parent.drop(0).astype(int).to_dict()
        self.order = list(self.subtree(0))[1:]
        # Under the paper's method a cluster is a set of carriers, and has no place on the tree.
        self.clusters_are_clones = self.summary.get("setting.method") != "paper"

    def _stated(self, key: str, samples: list[str]) -> pd.Series:
        values = [self.summary.get(unescape(f"{key}.{sample}")) for sample in samples]
        return pd.to_numeric(pd.Series(values, samples), errors="coerce").astype(float)

    def children(self, clone: int) -> list[int]:
        return [child for child, parent in self.parents.items() if parent == clone]

    def subtree(self, clone: int) -> Iterator[int]:
        """The clone and its descendants, depth first."""
        yield clone
        for child in self.children(clone):
            yield from self.subtree(child)

    @cached_property
    def prevalence(self) -> pd.DataFrame:
        """Each clone's own share of all cells, with a row a clone and a column a sample."""
        shares = self.result.clones.pivot(index="clone", columns="sample_id", values="prevalence")
        return shares[self.samples].astype(float)

    @cached_property
    def purity(self) -> pd.Series:
        return 1 - self.prevalence.loc[0]

    @cached_property
    def ccf(self) -> pd.DataFrame:
        """Each tumour clone's share of the tumour cells, with its descendants."""
        sums = {k: self.prevalence.loc[list(self.subtree(k))].sum(skipna=False) for k in self.order}
        ccf = pd.DataFrame(sums).T / self.purity.where(self.purity > 0)
        if self.purity.notna().all() or not (
            self.clusters_are_clones and "mutations" in self.result
        ):
            return ccf
        clustered = self.mutations[self.mutations["class"] == "clone"]
        known = clustered.groupby(["cluster_id", "sample_id"]).cellular_prevalence.first()
        return ccf.fillna(known.unstack())

    @cached_property
    def mutations(self) -> pd.DataFrame:
        """The table's rows for these samples. Those of release 1.0.0 lack some columns."""
        rows = table(self.result, "mutations")
        shown = rows.sample_id.isin(self.samples)
        rows = rows if shown.all() else rows[shown]
        if "class" in rows:
            return rows
        kinds = np.where(rows.outlier == 1, "outlier", "clone")
        return rows.assign(**{"class": kinds}, ccf=np.nan, clonal_probability=np.nan, driver=0)

    @cached_property
    def drivers(self) -> pd.DataFrame:
        """The rows of the mutations to name, with a `name`: the drivers, or else a few genes."""
        if "mutations" not in self.result:
            return pd.DataFrame(columns=["mutation_id", "cluster_id", "class", "name"])
        named = self.mutations.driver == 1
        has_gene = self.mutations.gene.notna()
        if "drivers" not in self.summary and has_gene.sum() <= MOST_NAMED_GENES * len(self.samples):
            named |= has_gene
        rows = self.mutations[named]
        return rows.assign(name=rows.gene.where(rows.gene.notna(), rows.mutation_id))

    def genes(self, clone: int) -> list[str]:
        """The drivers that arose in a clone."""
        own = self.drivers[(self.drivers.cluster_id == clone) & (self.drivers["class"] == "clone")]
        hits = own.drop_duplicates("mutation_id").groupby("name").size()
        names = [name if count == 1 else f"{name} ({count} hits)" for name, count in hits.items()]
        return names if self.clusters_are_clones else []

    def doublings(self, clone: int) -> pd.DataFrame:
        events = self.result.get("events", NO_EVENTS)
        return events[(events.clone == clone) & (events.kind == "doubling")]

    def events(self, clone: int) -> list[str]:
        """Short names for a clone's doublings, its changes of named regions and its large ones."""
        if "events" not in self.result:
            return []
        events = self.result.events
        own = events[(events.clone == clone) & (events.kind != "doubling")]
        named = [
            EVENT_SIGNS[kind] + name
            for kind, names in own[["kind", "regions"]].dropna().to_numpy()
            for name in str(names).split(";")
        ]
        lengths = (own.end - own.start).groupby([own.chrom, own.kind], sort=False).sum()
        large = [
            EVENT_SIGNS[kind] + chrom.removeprefix("chr") + ("*" if share < WHOLE_EVENT else "")
            for (chrom, kind), length in lengths.sort_values(ascending=False).items()
            if length >= LARGE_EVENT and (share := length / self._spans[chrom]) >= PART_EVENT
        ]
        return ["WGD"] * len(self.doublings(clone)) + list(dict.fromkeys(named + large))

    @cached_property
    def _spans(self) -> pd.Series:
        """The length of each chromosome that the data reach."""
        if "segments" in self.result:
            return self.result.segments.groupby("chrom").end.max()
        return self.result.mutations.groupby("chrom").pos.max()

    def other_parent(self, clone: int) -> int | None:
        """The likeliest parent but the reported one, among the same clones' other trees."""
        rivals = self.result.get("solutions", pd.DataFrame())
        if "fit" not in rivals:
            return None
        rivals = rivals[(rivals.fit == rivals.fit.iloc[0]) & (rivals.clone == clone)]
        weights = rivals[rivals.parent != self.parents[clone]].groupby("parent").weight.sum()
        return int(weights.idxmax()) if len(weights) else None
