"""`auto` among members that misbehave, and the kit's checks of such members."""

import copy
import gc
import itertools
from dataclasses import dataclass

import numpy as np
import pytest

import bcs
from bcs.builtin import auto
from bcs.registry import Entry
from bcs.solving import cell
from bcs.sweep import workers
from bcs.testing import check


def fail(*arguments):
    raise RuntimeError("broken")


def leave(*arguments):
    raise SystemExit(1)


def answering(solution):
    return {"solve": lambda self, problem, ctx: solution(problem.n)}


def stepping(steps):
    return {"search": lambda self, problem, ctx: steps()}


FAULTS = {
    "raises": {"solve": fail},
    "exits": {"solve": leave},
    "cannot be built": {"__post_init__": fail},
    "cannot warm up": {"warm_up": fail},
    "cannot bid": {"bid": fail},
    "cannot decline": {"declines": fail},
    "bids a number": {"bid": lambda self, problem: 3},
    "bids no share": {"bid": lambda self, problem: bcs.Bid(0, 0)},
    "bids NaN": {"bid": lambda self, problem: bcs.Bid(np.nan)},
    "returns nothing": answering(lambda n: None),
    "returns an array": answering(np.zeros),
    "returns too few": answering(lambda n: bcs.Solution(np.zeros(n - 1))),
    "returns NaN": answering(lambda n: bcs.Solution(np.full(n, np.nan))),
    "returns text": answering(lambda n: bcs.Solution("one")),
    "leaves the box": answering(lambda n: bcs.Solution(np.full(n, 7.0), is_posterior=True)),
    "lists rubbish": answering(lambda n: bcs.Solution(np.zeros(n), [np.zeros(2)])),
    "yields rubbish": stepping(lambda: iter(["step"])),
    "turns the clock back": stepping(lambda: itertools.repeat(bcs.Step(-1))),
    "ends in silence": stepping(lambda: iter([])),
    "idles for ever": stepping(lambda: itertools.repeat(bcs.Step(0))),
    "works for ever": stepping(lambda: itertools.repeat(bcs.Step(0.01))),
}


def member(traits):
    usual = {"name": "bad", "bid": lambda self, problem: bcs.Bid(-1)}
    return dataclass(type("Bad", (), usual | answering(lambda n: bcs.Solution(np.zeros(n))) | traits))


@pytest.fixture
def install(monkeypatch):
    def add(traits):
        members = auto.candidates() | {"bad": Entry("solver", "bad", member(traits), "bad", "1")}
        monkeypatch.setattr(auto, "candidates", lambda: members)

    yield add
    cell.component.cache_clear()


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_member_is_dropped_and_the_rest_go_on(planted, install, caplog, fault):
    A, y, _ = planted(60, 25, noise_std=0.3)
    alone = bcs.solve(A, y, members=["ep"], noise_std=0.01)
    install(FAULTS[fault])
    result = bcs.solve(A, y, members=["bad", "ep"], noise_std=0.01)
    assert np.array_equal(result.estimate, alone.estimate)
    assert list(result.info["dropped"]) == ["bad"]
    assert "limit" not in result.info
    assert "without bad" in caplog.text


@pytest.mark.parametrize("fault", FAULTS)
def test_an_easy_problem_is_recovered_beside_a_bad_member(planted, install, fault):
    install(FAULTS[fault])
    A, y, x = planted()
    result = bcs.solve(A, y)
    assert result.status == "recovered" and np.array_equal(result.x, x)


@pytest.mark.parametrize("batch", [fail, lambda *arguments: [None, None]])
def test_a_batch_outlives_a_bad_member(planted, install, batch):
    install({"solve_batch": batch})
    A, y, _ = planted()
    result = bcs.solve(A, np.array([y, y]).T)
    assert result.status == ["recovered"] * 2 and list(result.info["dropped"]) == ["bad"]


def test_the_failure_of_the_only_member_is_the_error(planted, install):
    install(FAULTS["raises"])
    with pytest.raises(bcs.SolverError, match="bad raised RuntimeError: broken"):
        bcs.solve(*planted()[:2], members=["bad"])


def test_a_solution_is_not_changed_in_place(planted, install):
    solution = bcs.Solution([0.25] * 60, info={"own": 1}, is_posterior=True)
    before = copy.deepcopy(solution)
    install(answering(lambda n: solution))
    assert bcs.solve(*planted()[:2], members=["bad"], time_limit=0).info["own"] == 1
    assert solution == before


def test_a_search_is_closed_before_the_answer_is_returned(planted, install):
    closed = []

    def steps():
        try:
            yield from itertools.repeat(bcs.Step(1e-3, bcs.Solution(np.zeros(60))))
        finally:
            closed.append(True)

    install(stepping(steps))
    gc.disable()
    try:
        assert bcs.solve(*planted()[:2]).status == "recovered"
        assert closed
    finally:
        gc.enable()


def failed(traits):
    return [each.check for each in check(member(traits)) if each.outcome == "failed"]


@pytest.mark.parametrize("fault", ["cannot bid", "bids a number", "bids NaN", "ends in silence"])
def test_the_kit_tests_bids(fault):
    assert "bids" in failed(FAULTS[fault])
    assert "bids" not in failed({})


def test_the_kit_tests_claims_above_14_unknowns():
    def boast(n):
        return bcs.Solution(np.zeros(n), complete=n > 14)

    assert "true claims" in failed(answering(boast))
    assert "true claims" not in failed({})


@pytest.mark.parametrize(
    "trait", [{"max_n": "many"}, {"revision": 1.5}, {"charge": lambda self: 0}, {"note": 3}]
)
def test_the_kit_tests_the_types_of_traits(trait):
    assert "traits" in failed(trait)
    assert "traits" not in failed({})


def test_a_sweep_names_a_dropped_member_and_an_unused_guess(install, call, monkeypatch):
    monkeypatch.setattr(workers, "Processes", lambda count: workers.InProcess())
    install(FAULTS["raises"])
    output = call(
        "sweep problem.n=20 problem.alpha=0.9 prior=flipping solver=auto,lattice trials=3 --no-plot"
    )
    assert output.count("warning: auto went on without bad") == 1
    assert output.count("warning: lattice does not state that it uses a default model") == 1


def test_a_run_refuses_a_claim_that_its_signal_refutes(install, call):
    install(answering(lambda n: bcs.Solution(np.zeros(n), complete=True)))
    assert "bad claimed that nothing fits" in call("run problem.n=30", 1)
