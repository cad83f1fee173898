"""Figures of a Result. Each function returns a matplotlib Figure. Needs the `plot` extra."""

from ._clusters import clusters
from ._cohort import groups, interactions, ranking, subgroups
from ._genome import genome
from ._progression import progression
from ._routes import routes
from ._timeline import prevalence, timeline
from ._trace import trace
from ._tree import tree

__all__ = [
    "clusters",
    "genome",
    "groups",
    "interactions",
    "prevalence",
    "progression",
    "ranking",
    "routes",
    "subgroups",
    "timeline",
    "trace",
    "tree",
]
