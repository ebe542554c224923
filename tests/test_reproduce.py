import pytest
from PIL import Image

from bcs.cli import config
from bcs.cli.overrides import parse
from bcs.cli.sweep import grid_of

TINY = "problem.alpha=0.3:0.9:3 trials=1 workers=1"
ANNEALING = f"{TINY} prior.density=0.1:0.5:3 solver=sa_numba solver.reads=2"


@pytest.mark.parametrize(
    ("name", "solves"),
    [
        ("annealing_fig1", 1_200_000),
        ("annealing_fig2", 5_000_000),
        ("annealing_fig4", 800_000),
        ("annealing_fig5", 3 * 23_120),
    ],
)
def test_full_is_the_papers_grid(name, solves):
    assert grid_of(config.Composer(), [parse(f"experiment={name}")], full=True).solves == solves


def test_another_solver_replaces_the_main_one_and_not_the_baselines():
    grid = grid_of(config.Composer(), [parse("experiment=annealing_fig5"), parse("solver=ep")])
    assert [block.first.solver.name for block in grid.blocks] == ["ep", "sa_numba", "cvxpy_bp"]


@pytest.mark.parametrize(
    "lines",
    [
        [f"annealing_fig1 {ANNEALING}"],
        [f"annealing_{name} {ANNEALING} selector.value=0.01,0.1" for name in ("fig2", "fig3", "table2")],
        ["annealing_fig6", "annealing_fig7 solver=sa_numba", "mem_fig3"],
        [f"mem_fig2 {TINY} problem.n=40 prior.eta=0,0.1"],
        ["mem_fig4 workers=1 prior.density=0.2"],
    ],
)
def test_figures_are_drawn(call, tmp_path, lines):
    for line in lines:
        call(f"reproduce {line}")
        assert len(Image.open(tmp_path / f"figures/{line.split()[0]}.png").convert("L").getcolors()) > 20
