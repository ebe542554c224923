"""A user's own experiment file."""

import pytest

from bcs import InputError
from bcs.cli.config import Composer
from bcs.cli.overrides import parse

GRID = """
  settings:
    problem.n: [10, 20]
    problem.alpha: {low: 0.2, high: 0.8, count: 4}
    prior.density: ${problem.alpha}
  full: {trials: 5}
  parts:
    - settings: {solver: sa_numba, solver.beta_range: [[1, 2]]}
    - settings: {solver: ep}
      baseline: true
"""


@pytest.fixture
def compose(tmp_path):
    def make(grid, words="", full=False):
        (tmp_path / "experiment").mkdir(exist_ok=True)
        (tmp_path / "experiment/mine.yaml").write_text(f"# @package _global_\ngrid: {grid}")
        return Composer(str(tmp_path)).sweep([*map(parse, f"experiment=mine {words}".split())], full)

    return make


def test_a_file_means_what_the_words_would(compose):
    shared = "problem.n=10,20 problem.alpha=0.2:0.8:4 prior.density=${problem.alpha} trials=5"
    words = f"{shared} solver=sa_numba,ep solver.beta_range=[1,2]"
    expected = Composer().sweep([*map(parse, words.split())])
    assert compose(GRID, full=True).keys().tolist() == expected.keys().tolist()
    assert compose(GRID, "problem.n=10").solves == 8


@pytest.mark.parametrize(
    ("grid", "solvers"),
    [
        (GRID, ["mem_admm", "ep"]),
        ("{settings: {problem.n: 10}}", ["mem_admm"]),
        ("{parts: [{settings: {theory: l1}}, {}]}", ["l1", "mem_admm"]),
    ],
)
def test_another_solver_replaces_all_but_baselines_and_theories(compose, grid, solvers):
    assert [block.first.solver.name for block in compose(grid, "solver=mem_admm").blocks] == solvers


@pytest.mark.parametrize(
    ("grid", "words"),
    [
        ("{setings: {}}", "Key 'setings' not in 'Experiment'"),
        ("{parts: [{quick: {}}]}", "Key 'quick' not in 'Part'"),
        ("{parts: [{baseline: perhaps}]}", "perhaps"),
        ("{settings: problem.n=10}", "experiment/mine"),
        ("{settings: {problem.n: {low: 1, high: 2}}}", "problem.n takes a value, a list or"),
        ("{settings: {problem.n: []}}", "problem.n takes a value, a list or"),
        ("{settings: {problem.n: {low: 1, high: 2, count: 0}}}", "between 1 and 100,000"),
        ("{settings: {problem.n: many}}", "problem.n: Value 'many'"),
        ("{settings: {problem.size: 3}}", "no option 'size'"),
        ("{settings: {solver: magic}}", "unknown solver 'magic'"),
        ("{settings: [", "cannot compose"),
    ],
)
def test_a_mistake_is_named(compose, grid, words):
    with pytest.raises(InputError, match=words):
        compose(grid)
