import logging
import subprocess
import sys
import time
import traceback

import dimod
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from leap_server import SOLVER, TOKEN, LeapServer

import bcs
from bcs_dwave_hybrid import DWaveHybrid


@pytest.fixture
def leap(tmp_path, monkeypatch):
    """The loopback server, with credentials for it in the environment."""
    with LeapServer() as server:
        # A profile of its own gives each test a new login, even on a port that an earlier one had.
        (tmp_path / "dwave.conf").write_text(f"[test]\nfolder = {tmp_path.name}\n")
        for name, value in server.environment(tmp_path).items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def easy(planted):
    A, y, x = planted(n=30, m=24)
    return bcs.Qubo.of(bcs.Problem(A, y), 0.01), x


def sample(sampler, qubo, ctx):
    states, info = sampler.sample_dense(qubo, ctx)
    return dimod.SampleSet.from_samples(states, "BINARY", qubo.energies(states), info)


def best(samples):
    return [samples.first.sample[i] for i in range(len(samples.variables))]


def failure(qubo, ctx=None, **options):
    """The message of the SolverError that sampling must raise, with no token even in its traceback."""
    with pytest.raises(bcs.SolverError) as caught:
        sample(DWaveHybrid(**options), qubo, ctx or bcs.Context())
    assert TOKEN not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


def test_without_credentials_it_runs_here_and_opens_no_connection(leap, easy, monkeypatch):
    monkeypatch.delenv("DWAVE_API_TOKEN")
    sampler = DWaveHybrid()
    samples = sample(sampler, easy[0], bcs.Context())
    assert np.array_equal(best(samples), easy[1])
    assert (samples.info["backend"], sampler.charge(100)) == ("local", 0)
    assert "no quantum hardware" in sampler.note
    assert "DWAVE_API_TOKEN" in failure(easy[0], backend="leap")
    assert leap.requests == []


@given(
    n=st.integers(1, 10), m=st.integers(0, 12), seed=st.integers(0, 999), scale=st.sampled_from([1e-6, 1e6])
)
def test_local_finds_the_ground_state(planted, n, m, seed, scale):
    A, y, _ = planted(n=n, m=m, seed=seed, noise_std=0.1)
    qubo = bcs.Qubo.of(bcs.Problem(scale * A, scale * y), 0.02 * scale**2)
    found = sample(DWaveHybrid(backend="local"), qubo, bcs.Context(seed)).first.energy
    assert found == pytest.approx(dimod.ExactSolver().sample(qubo.to_bqm()).first.energy, abs=1e-9 * scale**2)


def test_local_is_seeded_and_stops_at_the_deadline(planted, clock):
    A, y, _ = planted(n=120, m=20)
    qubo = bcs.Qubo.of(bcs.Problem(A, y), 0.01)
    sampler = DWaveHybrid(backend="local", rounds=1)
    first, again, other = (sample(sampler, qubo, bcs.Context(seed)).record.sample for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    hurried = sample(DWaveHybrid(backend="local", rounds=1000), qubo, bcs.Context(deadline=clock.now))
    assert hurried.info["limit"] == "time"
    assert hurried.info["searches"] < 20


@pytest.mark.parametrize("options", [{"backend": "qpu"}, {"rounds": 0}, {"seconds": 1}, {"budget": np.nan}])
def test_bad_options_are_named(options):
    with pytest.raises(bcs.InputError, match=next(iter(options))):
        DWaveHybrid(**options)


def test_the_back_end_and_its_price_are_known_without_a_connection(leap):
    auto, forced, local = (DWaveHybrid(backend=backend) for backend in ("auto", "leap", "local"))
    assert auto.fingerprint() == forced.fingerprint() != local.fingerprint()
    assert [auto.charge(n) for n in (1, 1024, 2560)] == [3, 3, 6.5]
    assert DWaveHybrid(seconds=5).charge(100) == 5
    assert leap.requests == []


def test_leap_answers_each_job_once_through_one_login(leap, easy, caplog):
    caplog.set_level(logging.DEBUG)
    first, again, other = (sample(DWaveHybrid(), easy[0], bcs.Context(seed)) for seed in (1, 1, 2))
    assert best(first) == best(again) == list(easy[1])
    assert first.info == {
        "backend": "leap",
        "leap_solver": SOLVER,
        "problem_id": "job-0",
        "charge_time": 3_000_000,
        "run_time": 2_999_000,
        "reused": False,
    }
    assert again.info == first.info | {"reused": True}
    assert (other.info["problem_id"], len(leap.jobs)) == ("job-1", 2)
    assert leap.requests.count("GET solvers/remote") == 2  # a login asks for properties, then for load
    assert TOKEN not in caplog.text


@pytest.mark.parametrize(
    ("code", "remedy"), [(401, "DWAVE_API_TOKEN"), (403, "plan"), (None, "no hybrid solver")]
)
def test_a_failed_login_gives_the_remedy_and_is_not_repeated(leap, easy, code, remedy):
    leap.refusals, leap.offers_solver = {"GET solvers": code or 200}, False
    assert remedy in failure(easy[0])
    leap.requests.clear()
    assert remedy in failure(easy[0])
    assert leap.requests == []


def test_broken_settings_are_an_error_that_does_not_quote_them(leap, easy, tmp_path, monkeypatch):
    monkeypatch.setenv("DWAVE_API_TOKEN", f"{TOKEN}\n")
    assert "DWAVE_API_TOKEN" in failure(easy[0])
    (tmp_path / "dwave.conf").write_text(f"token = {TOKEN}\n")
    assert "dwave.conf" in failure(easy[0])


def test_nothing_is_submitted_that_costs_more_or_takes_longer_than_allowed(leap, easy, clock):
    leap.minimum_seconds = 4.5
    assert "solver.seconds=5" in failure(easy[0])
    with pytest.raises(bcs.InputError, match="time_limit"):
        sample(DWaveHybrid(seconds=5), easy[0], bcs.Context(deadline=clock.now + 1))
    assert not leap.jobs
    assert sample(DWaveHybrid(seconds=5), easy[0], bcs.Context()).info["charge_time"] == 5_000_000


@pytest.mark.parametrize(
    ("fault", "value", "words", "jobs_in_all"),
    [
        ("refusals", {"POST problems": 429}, "quota", 1),
        ("refusals", {"POST problems": 503}, "no further charge", 1),
        ("refusals", {"GET problems": 429}, "quota", 1),
        ("refusals", {"GET problems/job-0": 404}, "submits a new one", 2),
        ("refusals", {"GET problems/job-0": 410}, "submits a new one", 2),
        ("refusals", {"GET problems": 410}, "submits a new one", 2),
        ("hangs_up_on_submit", True, "no further charge", 1),
        ("job_status", "IN_PROGRESS", "job-0 within solver.timeout", 1),
        ("job_status", "FAILED", "the solver crashed", 2),
        ("job_status", "CANCELLED", "submits a new one", 2),
    ],
)
def test_a_retry_submits_again_only_if_no_answer_can_come(leap, easy, fault, value, words, jobs_in_all):
    healthy = getattr(leap, fault)
    setattr(leap, fault, value)
    assert words in failure(easy[0], timeout=0.01 if value == "IN_PROGRESS" else 200)
    setattr(leap, fault, healthy)
    assert np.array_equal(best(sample(DWaveHybrid(), easy[0], bcs.Context())), easy[1])
    assert len(leap.jobs) == jobs_in_all


@pytest.mark.parametrize("code", [404, 410, 200])
def test_a_stored_job_that_leap_has_dropped_is_replaced_once(leap, easy, code):
    leap.hangs_up_on_submit = True
    failure(easy[0])
    leap.errors = {"GET problems/job-0": (code, "Problem does not exist")}
    assert "no further charge" in failure(easy[0])  # the replacement's id is lost as well
    leap.hangs_up_on_submit = False
    assert sample(DWaveHybrid(), easy[0], bcs.Context()).info["problem_id"] == "job-1"
    assert len(leap.jobs) == 2


@pytest.mark.parametrize("code", [200, 400, 403, 429, "FAILED"])
def test_a_spent_quota_is_named_in_each_form(leap, easy, code):
    words = "Problem not accepted because user has insufficient remaining solver access time in project DEV"
    if code == "FAILED":
        leap.job_status, leap.failure = code, words
    else:
        leap.errors = {"POST problems": (code, words)}
    assert failure(easy[0]).startswith("Your Leap quota")
    leap.job_status, leap.errors = "COMPLETED", {}
    assert np.array_equal(best(sample(DWaveHybrid(), easy[0], bcs.Context())), easy[1])


def test_a_model_is_paid_for_once_whatever_its_last_bits(leap, planted):
    A, y, _ = planted(n=30, m=24)
    rng = np.random.default_rng(0)

    def job(A, y, lam):
        return sample(DWaveHybrid(), bcs.Qubo.of(bcs.Problem(A, y), lam), bcs.Context()).info["problem_id"]

    for _ in range(20):
        order = rng.permutation(24)  # the same sums, in another order
        assert (
            job(A[order], np.nextafter(y, rng.normal(size=24))[order], 0.01 + rng.normal() * 1e-17) == "job-0"
        )
    other = A.copy()
    other[3, 29] += 1e-9
    others = [job(other, y, 0.01), job(A, y + 1e-9, 0.01), job(A, y, 0.01 + 1e-9), job(A[:, ::-1], y, 0.01)]
    assert others == ["job-1", "job-2", "job-3", "job-4"]


def test_a_receipt_without_a_stored_model_is_honoured(leap, easy, tmp_path):
    sample(DWaveHybrid(), easy[0], bcs.Context())
    next(tmp_path.rglob("*.npy")).unlink()
    assert sample(DWaveHybrid(), easy[0], bcs.Context()).info["reused"]


def test_nothing_is_submitted_without_a_place_for_receipts(leap, easy, tmp_path):
    (tmp_path / "state").touch()
    assert "XDG_STATE_HOME" in failure(easy[0])
    assert not leap.jobs


SOLVE = ["solver=dwave_hybrid", "problem.n=30", "problem.alpha=0.8", "out=rows"]


def start(folder, *arguments):
    command = [sys.executable, "-m", "bcs", *arguments, *SOLVE]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def finish(folder, *arguments):
    """A command's exit code and output, once no token is in that or in any file."""
    process = start(folder, *arguments)
    output = process.communicate()[0]
    written = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert TOKEN.encode() not in output.encode() + written
    return process.returncode, output


@pytest.mark.parametrize(
    "arguments",
    [["run", "trials=21"], ["run", "-m", "seed=range(21)"], ["sweep", "prior.density=0.1:0.7:7", "trials=3"]],
)
def test_a_command_over_budget_is_refused_before_any_request(leap, tmp_path, arguments):
    code, output = finish(tmp_path, *arguments)
    assert (code, leap.requests) == (2, [])
    assert "solver.budget=63" in output


def test_a_rejected_token_fails_a_sweep_after_one_login(leap, tmp_path):
    leap.refusals = {"GET solvers": 401}
    code, output = finish(tmp_path, "sweep", "trials=3", "--no-plot")
    assert (code, len(leap.requests)) == (1, 1)
    assert "DWAVE_API_TOKEN" in output


def test_a_killed_command_collects_its_job_when_run_again(leap, tmp_path):
    leap.job_status = "IN_PROGRESS"
    with start(tmp_path, "run") as process:
        while not leap.jobs and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    leap.job_status = "COMPLETED"
    code, output = finish(tmp_path, "run", "hydra.verbose=true")
    assert (code, len(leap.jobs)) == (0, 1)
    assert "recovered" in output
    assert "job-0" in bcs.load(tmp_path / "rows").to_csv()


def test_the_conformance_kit_spends_no_paid_time(leap, call):
    assert "paid time" in call("check dwave_hybrid")
    assert leap.requests == []
