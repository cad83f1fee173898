"""The objective at each step."""

from matplotlib.ticker import MaxNLocator

from ..result import Result
from . import _style as style


def trace(result: Result) -> style.Figure:
    """The objective after each step, coloured by the stage of the schedule."""
    steps = result.trace[result.trace.objective != 0]  # It is 0 until there is a fit.
    figure = style.new_figure(2.8, 8)
    axes = figure.subplots()
    axes.plot(steps.step, steps.objective, color=style.FAINT, zorder=1)
    entries = []
    for index, (stage, own) in enumerate(steps.groupby("stage", sort=False), 1):
        axes.plot(own.step, own.objective, ".", markersize=6, color=style.colour(index))
        entries.append(style.swatch(stage, style.colour(index)))
    axes.set(xlabel="Step", ylabel="Objective")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.ticklabel_format(useOffset=False, style="plain")
    style.tidy(axes)
    if entries:
        style.add_legend(axes, "Stage", entries)
    return figure
