"""Pictures of a Result. Each function returns a matplotlib Figure. Needs the `plot` extra."""

from ._clones import prevalence, timeline, tree
from ._clusters import clusters
from ._genome import genome
from ._progression import groups, progression
from ._trace import trace

__all__ = ["clusters", "genome", "groups", "prevalence", "progression", "timeline", "trace", "tree"]
