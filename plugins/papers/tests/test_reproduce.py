import numpy as np
import pytest
from matplotlib.figure import Figure

import bcs
from bcs.app import sweeps
from bcs.sweep import workers
from bcs_papers.drawings import FROM_ROWS, FROM_SOLVES
from bcs_papers.experiment import Experiment
from bcs_papers.reproduce import NAMES

TINY = "problem.alpha=0.3:0.9:3 trials=1"
ANNEALING = f"{TINY} prior.density=0.1:0.5:3 solver=sa_numba solver.reads=2 selector.value=0.01,0.1"


@pytest.fixture
def reproduce(call, monkeypatch):
    """Runs the command without worker processes, and returns the figure that it saves."""
    saved = []

    def save(figure, path):
        saved.append(figure)
        path.touch()

    monkeypatch.setattr(workers, "Processes", lambda count: workers.InProcess())
    monkeypatch.setattr(Figure, "savefig", save)

    def run(line):
        call(f"reproduce {line}")
        return saved.pop()

    return run


def titles(figure):
    return [axes.get_title().replace("\n", " ") for axes in figure.axes if axes.get_title()]


def cells(axes):
    return np.asarray(axes.collections[0].get_array())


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
    assert sweeps.compose([f"experiment={name}"], full=True).solves == solves


@pytest.mark.parametrize("name", NAMES)
def test_each_experiment_composes_and_names_a_drawing(name):
    assert Experiment(name, TINY.split(), False, "png").options.draw in FROM_ROWS | FROM_SOLVES


def test_another_solver_replaces_the_main_one_and_not_the_baselines():
    grid = sweeps.compose(["experiment=annealing_fig5", "solver=ep"])
    assert [block.first.solver.name for block in grid.blocks] == ["ep", "sa_numba", "cvxpy_bp"]


def test_a_figure_is_written_in_the_format_asked_for(call, tmp_path):
    call("reproduce mem_fig3 --format svg out=o")
    assert "made by mem_admm" in (tmp_path / "o/mem_fig3.svg").read_text()


def test_phase_diagrams_show_each_lambdas_errors_and_the_theory(reproduce):
    figure = reproduce(f"annealing_fig1 {ANNEALING}")
    assert figure.get_suptitle() == "Annealing with a fixed lambda, N = 100\nmade by sa_numba"
    assert titles(figure) == ["sa_numba, lambda=0.01", "sa_numba, lambda=0.1"]
    by_lambda = bcs.load("figures/annealing_fig1").groupby("selector.value")
    for axes, (_, rows) in zip(figure.axes[:2], by_lambda, strict=True):
        assert (axes.get_xlabel(), axes.get_ylabel()) == ("density", "alpha")
        assert np.allclose(cells(axes), rows.pivot_table("mse", "alpha", "density"))
        for density, alpha in axes.lines[0].get_xydata()[[0, 50, -1]]:
            prior = bcs.get_prior("bernoulli", density=density)
            assert alpha == pytest.approx(bcs.get_theory("box_l1").critical_alpha(prior))


def test_theory_and_admm_stand_side_by_side(reproduce):
    figure = reproduce(f"mem_fig2 {TINY} problem.n=40 prior.eta=0,0.1")
    assert titles(figure) == [
        f"{solver}, density={density}, side information"
        for density in (0.2, 0.8)
        for solver in ("theory mem", "mem_admm")
    ]
    mse = bcs.get_theory("mem").mse(bcs.get_prior("flipping", density=0.8, eta=0.1), 0.3)
    assert cells(figure.axes[2])[0] == pytest.approx([-12, np.log10(mse)])


def test_cuts_follow_the_theory(reproduce):
    figure = reproduce(
        "mem_fig4 prior.density=0.2,0.8 problem.alpha=0.1:0.4:4 prior=deviation prior.epsilon=0.2"
    )
    (axes,) = figure.axes
    assert axes.get_title() == "deviation model (side information), epsilon=0.2"
    assert [text.get_text() for text in axes.get_legend().texts] == ["density=0.2", "density=0.8"]
    for line, density in zip(axes.lines, (0.2, 0.8), strict=True):
        prior = bcs.get_prior("deviation", density=density)
        expected = [(alpha, bcs.get_theory("mem").mse(prior, alpha)) for alpha in (0.1, 0.2, 0.3, 0.4)]
        assert np.allclose(line.get_xydata(), expected)


def test_the_search_shows_its_best_lambdas_residuals_and_scores(reproduce):
    maps, residuals, scores = (
        reproduce(f"annealing_{name} {ANNEALING}") for name in ("fig2", "fig3", "table2")
    )
    assert titles(maps) == ["N = 50", "N = 100"]
    rows = bcs.load("figures/search").query("n == 50").sort_values(["mse", "selector.value"])
    best = rows.drop_duplicates(["alpha", "density"])
    assert np.allclose(cells(maps.axes[0]), best.pivot_table("selector.value", "alpha", "density"), rtol=0.05)
    assert np.allclose(
        maps.axes[2].images[0].get_array(), best[["alpha", "density", "selector.value"]].corr()
    )

    histograms = residuals.axes[0].containers
    assert [sum(bars.datavalues) for bars in histograms] == [4, 4]  # a fifth of the 18 regimes
    table = {
        place: cell.get_text().get_text() for place, cell in scores.axes[0].tables[0].get_celld().items()
    }
    assert [table[1, column] for column in (0, 1)] == ["held-out", "rf"]
    error = sum(abs(bar.get_center()[0]) * bar.get_height() for bar in histograms[0]) / 4
    assert float(table[1, 2]) == pytest.approx(error, abs=histograms[0][0].get_width() / 2 + 5e-4)


def test_the_schematic_shows_one_consistent_instance(reproduce):
    image, x, A, y, couplings, found = (
        axes.images[0].get_array() for axes in reproduce("annealing_fig6").axes
    )
    assert np.array_equal(image.reshape(-1, 1), x)
    assert np.allclose(np.dot(A, x), y)
    assert np.allclose(np.triu(couplings, 1), np.triu(np.dot(A.T, A), 1))
    assert np.array_equal(found, image)


def test_image_panels_count_the_wrong_bits_that_they_show(reproduce):
    figure = reproduce("annealing_fig7 solver=sa_numba problem.alpha=0.6,0.1")
    assert [title.split()[0] for title in titles(figure)] == ["original", "y", "rf", *["fixed"] * 5] * 2
    for row in figure.axes[:8], figure.axes[8:]:
        for axes in row[2:]:
            wrong = np.count_nonzero(axes.images[0].get_array() != row[0].images[0].get_array())
            assert axes.get_xlabel() == f"{wrong} wrong"
    assert figure.axes[2].get_xlabel() == "0 wrong" != figure.axes[10].get_xlabel()


def test_the_two_variable_estimates_lie_on_the_line_of_solutions(reproduce):
    for axes in reproduce("mem_fig3").axes:
        points = {line.get_label(): line.get_xydata() for line in axes.lines}
        assert np.allclose(np.vstack([points["A x = y"], points["estimate"]]) @ [1, 0.8], 1, atol=1e-6)
        assert axes.get_title().endswith(f"MSE {np.mean((points['estimate'] - points['signal']) ** 2):.3f}")
