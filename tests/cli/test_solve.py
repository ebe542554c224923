"""`bcs solve` and `bcs measure`, as a user runs them."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from bcs import files
from bcs.cli import main


def bcs(line, code=0):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def solved(line, code=0):
    return json.loads(bcs(f"solve {line} --json", code).stdout)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def x(planted):
    """The answer to A.csv and y.csv."""
    A, y, x = planted(n=36, m=26)
    np.savetxt("A.csv", A, delimiter=",")
    np.savetxt("y.csv", y)
    return x.tolist()


def test_two_files_to_an_answer(x):
    assert f"x         {' '.join(f'{bit:.0f}' for bit in x)}\n" in bcs("solve A.csv y.csv").stdout
    result = solved("A.csv y.csv -o out/x.csv")
    assert set(result) == {
        "x",
        "estimate",
        "status",
        "residual",
        "lam",
        "solver",
        "seconds",
        "alternatives",
        "info",
    }
    assert (result["status"], result["x"], np.loadtxt("out/x.csv").tolist()) == ("recovered", x, x)


def test_overrides_and_default_model(x):
    result = solved("A.csv solver=sa_numba y.csv selector=fixed selector.value=0.01 seed=1")
    assert (result["solver"], result["lam"]) == ("sa_numba", 0.01)
    np.savetxt("few.csv", np.loadtxt("A.csv", delimiter=",")[:5])
    np.savetxt("y.csv", np.loadtxt("y.csv")[:5])
    np.savetxt("w.csv", x)
    assert solved("few.csv y.csv solver=mem_admm --default-model w.csv")["x"] == x


@pytest.mark.parametrize("form", ["%.4f", "%.6g", "%.15g", "float32"])
def test_rounded_data_is_an_exact_fit(planted, form):
    A, y, x = planted()
    for name, values in (("A", A), ("y", y)):
        if form == "float32":
            pd.DataFrame(values.astype(np.float32)).to_csv(f"{name}.csv", header=False, index=False)
        else:
            np.savetxt(f"{name}.csv", values, form)
    result = solved("A.csv y.csv --noise-std 0")
    assert (result["status"], result["x"]) == ("recovered", x.tolist())


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.sampled_from([".csv", ".txt", ".npy", ".npz", ".mtx", ".xlsx"]))
def test_order_scale_and_format_change_nothing(planted, seed, suffix):
    A, y, x = planted(n=30, m=24, seed=seed)
    rng = np.random.default_rng(seed)
    rows, columns, scales = rng.permutation(24), rng.permutation(30), 10 ** rng.uniform(-6, 6, 24)
    files.write_array(f"A{suffix}", "A", (A * scales[:, None])[rows][:, columns])
    files.write_array(f"y{suffix}", "y", (y * scales)[rows])
    result = solved(f"A{suffix} y{suffix}")
    assert (result["status"], result["x"]) == ("recovered", x[columns].tolist())


def test_a_lab_reads_its_positives():
    Path("pools.csv").write_text("Plate 3\npool;Ann;Bo;=Cy;result\nP1;1;1;0;1\nP2;0;1;1;1\nP3;1;0;1;2\n")
    result = bcs("solve pools.csv --y-var result -o x.csv")
    assert "2 of 3: Ann, =Cy" in result.stdout
    assert Path("x.csv").read_text() == "name,x\nAnn,1\nBo,0\n'=Cy,1\n"


def test_levels_complex_data_and_batches(planted):
    A = planted(n=30, m=12)[0] + 1j * planted(n=30, m=12, seed=1)[0]
    X = np.random.default_rng(0).choice([-1, 1], (30, 3))
    np.save("A.npy", A)
    files.write_array("y.csv", "y", A @ X, columns=["mon", "tue", "wed"])
    assert "3 recovered" in bcs("solve A.npy y.csv --levels -1 1 -o x.csv").stdout
    assert pd.read_csv("x.csv").to_dict("list") == dict(zip(["mon", "tue", "wed"], X.T.tolist(), strict=True))


def test_all_solutions():
    Path("s.dat").write_text("1 3\n1 1 1 1\n")
    assert "status    fits" in bcs("solve s.dat --all -o x.npy").stdout
    assert sorted(np.load("x.npy").T.tolist()) == [[0, 0, 1], [0, 1, 0], [1, 0, 0]]


def test_no_fit_exits_3_and_keeps_the_old_output():
    Path("s.dat").write_text("1 3\n2 4 6 5\n")
    Path("x.csv").write_text("old")
    assert solved("s.dat -o x.csv --time-limit 0.2", 3)["status"] in ("no_fit", "infeasible")
    assert Path("x.csv").read_text() == "old"
    bcs("solve s.dat -o x.csv --time-limit 0.2 --best-attempt", 3)
    assert np.loadtxt("x.csv").shape == (3,)


def test_yes_no_results_get_a_hint():
    Path("pools.csv").write_text("a,b,c,y\n1,0,0,yes\n0,1,0,yes\n1,1,0,yes\n0,0,1,no\n")
    assert "sum" in bcs("solve pools.csv --time-limit 0.2", 3).stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve A.csv missing.csv", "cannot read missing.csv"),
        ("solve . y.csv", "cannot read ."),
        ("solve A.csv", "y was not found"),
        ("solve A.csv y.csv y.csv", "give A's file"),
        ("solve A.csv y.csv -o ./y.csv", "is an input"),
        ("solve A.csv y.csv -o link.csv", "is an input"),
        ("solve A.csv y.csv -o A.csv/x.csv", "not a folder"),
        ("solve A.csv y.csv -o x.doc", ".xlsx"),
        ("solve A.csv y.csv -o x.png --shape 5 5", "x has 36 entries"),
        ("solve A.csv y.csv --transpose", "A is 36 x 26"),
        ("solve A.csv y.csv solver=nothing", "lattice"),
        ("solve A.csv y.csv --density 2", "between 0 and 1"),
        ("solve A.csv y.csv --levels 1 1", "two different"),
        ("measure y.csv", "two real values"),
        ("measure y.csv -o y.csv -o b.csv", "is an input"),
        ("measure y.csv -o both.csv", "cannot hold both"),
        ("measure y.csv --matrix image", "bernoulli01, gaussian"),
        ("measure big.png", "--size"),
    ],
)
def test_bad_input_exits_2_and_touches_nothing(x, line, message):
    Path("link.csv").symlink_to("A.csv")
    files.write_image("big.png", np.eye(200))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = bcs(line, 2)
    assert message in result.stderr
    assert not result.stdout
    assert before == {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("options", ["", "--matrix hadamard -o A.csv -o 'my y.csv'", "--noise-std 0.001"])
def test_round_trip_of_an_image(options):
    picture = np.tri(8, 12, -1)
    files.write_image("p.png", picture)
    bcs(bcs(f"measure p.png {options}").stdout.removeprefix("bcs"))
    assert np.array_equal(files.read_image("p_recovered.png"), picture)


def test_round_trip_of_a_signal():
    signal = np.random.default_rng(0).choice([-1, 1], 40)
    np.save("s.npy", signal)
    bcs(bcs("measure s.npy --alpha 0.8 --matrix bernoulli01 -o both.xlsx").stdout.removeprefix("bcs"))
    assert np.loadtxt("s_recovered.csv").tolist() == signal.tolist()


def test_public_systems(shared):
    path = shared / "data/qoblib/ms_04_100_003.dat"
    system = files.read_system(path)
    assert np.array_equal(system.A @ solved(shlex.quote(str(path)))["x"], system.y)
    result = solved(shlex.quote(str(shared / "data/designs/KM_Id7_t2_k3.in")) + " --all")
    assert (result["status"], len(result["alternatives"])) == ("fits", 29)
