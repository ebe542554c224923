"""`bcs run`, the registry, and the small commands."""

import json
import subprocess
import sys

import dimod
import numpy as np
import pytest
from click.shell_completion import ShellComplete
from dimod.serialization import coo
from PIL import Image

import bcs
from bcs.cli import main


def test_a_run_prints_a_summary_and_stores_its_row_once(call, tmp_path):
    first = call("run solver=sa_numba problem.alpha=0.29 prior.density=0.05 out=r")
    assert "recovered: exact" in first
    assert "theory box_l1, for large n: exact above alpha=0.164" in first
    assert "stored earlier" in call("run solver=sa_numba problem.alpha=0.29 prior.density=0.05 out=r")
    (row,) = bcs.load("r").to_dict("records")
    assert (row["m"], row["selector"], row["solver.reads"], row["exact"]) == (29, "bayes", 100, True)
    (run,) = json.loads((tmp_path / "r/manifest.json").read_text())["runs"]
    assert run["config"]["solver"]["sweeps"] == 1000
    assert run["versions"]["numpy"] == np.__version__


def test_the_hybrid_solver_and_the_forest_work_offline(call):
    assert "no quantum hardware" in call(
        "run solver=dwave_hybrid selector=rf problem.n=40 problem.alpha=0.8 out=r"
    )
    assert bcs.load("r").note[0] == "local, no quantum hardware"


@pytest.mark.parametrize("launcher", ["basic", "joblib", "submitit_local"])
def test_a_multirun_is_one_table_with_the_rows_of_a_sweep(cli, call, launcher):
    grid = "solver=ep,exhaustive problem.n=10"
    cli(f"run {grid} -m hydra/launcher={launcher} out=multi")
    assert "0 solved" in call(f"sweep {grid} --no-plot out={cli.folder}/multi")
    assert bcs.load(cli.folder / "multi").solver.tolist() == ["ep", "exhaustive"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("run solver=magic", "unknown solver 'magic'. Choose from: auto"),
        ("run +solver.typo=2", "no option 'typo'"),
        ("run problem.alpha=1.5", "problem.alpha must be between 0 and 1"),
        ("run prior.density=-0.1", "density must be between 0 and 1"),
        ("run problem.n=many", "problem.n: Value 'many'"),
        ("run problem.n=10,20", "Add -m"),
        ("run alpha=0.3", "unknown key 'alpha'"),
        ("run problem.n", "key=value"),
        ("run problem=image problem.path=nowhere.png", "nowhere.png"),
        ("run problem=file", "problem.path"),
        ("run selector=rf selector.model=nowhere.npz solver=sa_numba", "nowhere.npz"),
        ("run problem.n=1000000", "problem=hadamard"),
        ("run solver=sa_openjij problem=hadamard problem.n=9000", "at most 5,000"),
        ("run experiment=mem_fig5", "bcs sweep experiment=NAME"),
        ("sweep experiment=mem_fig4,mem_fig5", "the only one"),
        ("sweep executor=magic", "Choose from: dask, joblib"),
        ("run solver=3", "unknown solver '3'"),
        ("sweep problem.alpha=0:2:5", "between 0 and 1, not 1.5"),
        ("sweep problem.alpha=0:1:9999 prior.density=0:1:9999 trials=9", "the limit is 100,000,000"),
        ("sweep problem.alpha=0:1:99999999999", "between 1 and 100,000"),
        ("sweep trials=1,2", "one value"),
        ("sweep workers=0", "workers must be"),
        ("run ~selector", "lacks selector"),
        ("run seed=abc", "Integer"),
        ("export nowhere", "no folder nowhere"),
        ("plot nowhere", "no folder nowhere"),
        ("theory theory=magic", "Choose from: amp"),
        ("plan --density 2", "between 0 and 1"),
    ],
)
def test_bad_input_exits_2_with_its_cause(call, tmp_path, line, words):
    assert words in call(line, 2)
    assert not list(tmp_path.iterdir())


def test_hydras_own_flags_and_config_folders(call, tmp_path):
    (tmp_path / "mine/experiment").mkdir(parents=True)
    (tmp_path / "mine/experiment/small.yaml").write_text("# @package _global_\nproblem:\n  n: 17\n")
    assert "'n': 17" in call("run --config-dir mine experiment=small --cfg job")
    assert "n: 17" in call("run experiment=small -cd mine -c job -p problem --resolve").replace("'", "")
    (tmp_path / "mine/root.yaml").write_text("defaults: [bcs, _self_]\nproblem:\n  n: 11\n")
    assert "n=11" in call("run -cd mine -cn root")
    assert "sa_openjij" in call("run --help")
    (tmp_path / "mine/bcs.yaml").touch()
    assert "Rename it" in call("run --config-dir mine", 2)


def test_an_image_is_recovered_and_drawn(call, shared, tmp_path):
    output = call(
        [
            "run",
            "problem=image",
            f"problem.path={shared}/data/images/spiral.png",
            "problem.alpha=0.4",
            "out=\N{GREEK SMALL LETTER ALPHA} b",
        ]
    )
    assert "n=1024" in output
    assert "recovered: exact" in output
    pixels = np.asarray(Image.open(next(tmp_path.glob("*/image-*.png"))))[36:356]
    assert np.array_equal(pixels[:, 24:344], pixels[:, 368:688])


@pytest.mark.parametrize("matrix", ["bernoulli01", "hadamard"])
def test_images_under_other_matrices(call, matrix):
    assert "recovered: exact" in call(
        f"run problem=image problem.size=20 problem.matrix={matrix} problem.alpha=0.7"
    )


def test_a_changed_file_is_solved_again(call, planted):
    for seed in (0, 0, 1):
        A, y, x = planted(seed=seed)
        np.savez("system.npz", A=A, y=y)
        np.save("x.npy", x)
        call("run problem=file problem.path=system.npz problem.signal=x.npy out=r")
    assert bcs.load("r").exact.tolist() == [True, True]


def test_a_solver_that_raises_exits_1(cli):
    (cli.folder / "trouble").touch()
    assert "moody failed: RuntimeError" in cli("run solver=moody problem.n=10 out=r", 1)
    assert "unlucky" in bcs.load(cli.folder / "r").error[0]


def test_broken_plugins_and_duplicate_names_spare_the_rest(cli):
    cli.install("wreck", "no_such_module")
    cli.install("twin", "faulty_plugin")
    output = cli("plugins")
    assert "wreck is broken" in output
    assert "solver=sa_numba" in output
    assert "recovered" in cli("run problem.n=10 problem.alpha=1")
    refusal = cli("run solver=moody", 2).splitlines()[-1]
    assert "twin" in refusal
    assert "faulty" in refusal


def test_a_missing_plugin_says_how_to_install_more():
    with pytest.raises(bcs.InputError, match=r"Others come with plugins.*pip install"):
        bcs.registry.Registry([]).find("solver", "lattice")


def test_listing_plugins_imports_no_back_end():
    code = "import sys, bcs.cli.plugins; bcs.registry.registry(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "numba", "pandas", "pyarrow", "hydra", "dimod", "cvxpy"} & set(loaded)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("bcs sweep experiment=over", "experiment=overview"),
        ("bcs run solver=sa_n", "solver=sa_numba"),
        ("bcs sweep solver=sa_numba solver.r", "solver.reads="),
    ],
)
def test_shell_completion(typed, offered):
    *words, incomplete = typed.split()[1:]
    found = ShellComplete(main, {}, "bcs", "").get_completions(words, incomplete)
    assert [item.value for item in found] == [offered]


def test_theory_prints_a_value_or_a_table_with_a_plot(call, tmp_path):
    assert "0.0335" in call("theory theory=mem prior=deviation problem.alpha=0.1")
    assert len(call("theory theory=box_l1,l1 prior.density=0.1:0.5:5 -o t.svg").splitlines()) == 12
    assert "critical alpha" in (tmp_path / "t.svg").read_text()


def test_the_exported_qubo_is_the_same_in_each_format(call, planted, tmp_path):
    A, y, x = planted(12, 8)
    np.savez("system.npz", A=A * 1e-3, y=y * 1e-3)
    for suffix in ("npz", "bqm", "coo"):
        call(f"export-qubo system.npz selector=fixed selector.value=1e-7 -o q.{suffix}")
    saved = np.load("q.npz")
    energies = [
        x @ saved["Q"] @ x + saved["offset"],
        dimod.BQM.from_file((tmp_path / "q.bqm").read_bytes()).energy(dict(enumerate(x))),
        coo.loads((tmp_path / "q.coo").read_text()).energy(dict(enumerate(x))) + saved["offset"],
    ]
    assert energies == pytest.approx([1e-7 * x.sum()] * 3, rel=1e-9, abs=0)
    assert "is an input" in call("export-qubo system.npz -o system.npz", 2)


def test_plan_agrees_with_theory(call):
    line = call("plan -n 200 --solver ep --seconds 1e6 --time-limit 1e6").splitlines()[1].split()
    assert line[:3] == ["ep", "83", "(amp)"]
    assert 60 <= int(line[3]) <= 100
