"""The figures of the two papers. Their grids are the experiments in `conf`, where bcs finds them."""

import bcs


@bcs.hookimpl
def bcs_commands() -> list[bcs.Command]:
    return [bcs.Command("reproduce", "Redraw the figures of the two papers.", "bcs_papers.reproduce:command")]
