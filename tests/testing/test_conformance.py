import importlib
import math
import sys
from dataclasses import dataclass, field

import dimod
import numpy as np
import pytest

import bcs
from bcs import testing
from bcs.builtin.auto import candidates
from bcs.registry import GROUPS, registry

OURS = sorted({name for group in GROUPS for name in registry().entries(group)})


@pytest.fixture(autouse=True)
def _imports_are_judged_by_their_count(monkeypatch):
    monkeypatch.setattr("bcs.testing.packaging.LIGHT_SECONDS", math.inf)


@pytest.fixture
def options(tmp_path, planted):
    """A file to read, a back end that costs nothing, and a sampler that takes a seed."""
    A, y, x = planted()
    paths = {}
    for option, array in {"path": A, "y": y, "signal": x}.items():
        paths[option] = str(tmp_path / f"{option}.npy")
        np.save(paths[option], array)
    seeded = {"sampler": "dwave.samplers.SimulatedAnnealingSampler", "options": {"num_reads": 10}}
    return {"file": paths, "dwave_hybrid": {"backend": "local"}, "dimod": seeded}


NOT_OFFERED = ("it does not bid", "it states no effort", "it has no table")


@pytest.mark.parametrize("name", OURS)
def test_our_components_conform(name, options):
    findings = testing.check(name, **options.get(name, {}))
    assert [
        finding for finding in findings if finding.outcome != "passed" and finding.detail not in NOT_OFFERED
    ] == []
    assert [finding.outcome for finding in findings if finding.check == "bids"] in (
        [["passed"]] if name in candidates() else [[], ["skipped"]]
    )


@dataclass
class Exact:
    name = "exact"

    def sample(self, bqm, ctx):
        return dimod.ExactSolver().sample(bqm).truncate(1)


@dataclass
class Exhaustive:
    name = "exhaustive"

    def solve(self, problem, ctx):
        states = np.arange(2**problem.n)[:, None] >> np.arange(problem.n) & 1
        misfits = np.linalg.norm(states @ problem.A.T - problem.y, axis=1)
        return self.answer(states[misfits <= misfits.min() + 1e-9], problem)

    def answer(self, fits, problem):
        return bcs.Solution(fits[0])


@dataclass
class ArrayOption(Exact):
    schedule: np.ndarray = field(default_factory=lambda: np.ones(3))


@dataclass
class BadName(Exact):
    name = "My sampler"


@dataclass(frozen=True)
class Frozen:
    name = "frozen"
    sample = Exact.sample


class Maximises(Exact):
    def sample(self, bqm, ctx):
        return dimod.SampleSet.from_samples_bqm(super().sample(-bqm, ctx), bqm)


class DropsTheOffset(Exact):
    def sample(self, bqm, ctx):
        return super().sample(bqm - bqm.offset, ctx)


class RescalesTheModel(Exact):
    def sample(self, bqm, ctx):
        samples = super().sample(bqm, ctx)
        bqm.scale(2)
        return samples


class UnseededSampler(Exact):
    def sample(self, bqm, ctx):
        lowest = dimod.ExactSolver().sample(bqm).lowest()
        rows = np.random.default_rng().choice(lowest.record.sample, 8)
        return dimod.SampleSet.from_samples_bqm((rows, lowest.variables), bqm)


class Inverts(Exhaustive):
    def answer(self, fits, problem):
        return bcs.Solution(1 - fits[0])


class OverwritesY(Exhaustive):
    def answer(self, fits, problem):
        problem.y -= problem.A @ fits[0]
        return bcs.Solution(fits[0])


class UnseededSolver(Exhaustive):
    def answer(self, fits, problem):
        return bcs.Solution(np.abs(fits[0] - 0.1 * np.random.default_rng().random(problem.n)))


class NeedsARow(Exhaustive):
    def answer(self, fits, problem):
        return bcs.Solution(fits[0], info={"largest": problem.y.max()})


class ClaimsAProof(Exhaustive):
    def answer(self, fits, problem):
        return bcs.Solution(fits[0], complete=True)


class GivesUp(Exhaustive):
    def solve(self, problem, ctx):
        if ctx.expired:
            raise TimeoutError
        return super().solve(problem, ctx)


@dataclass
class HugeLambda:
    name = "huge"

    def select(self, problem):
        return 10.0


@dataclass
class LeakyPrior:
    name = "leaky"
    density: float = 0.2

    def table(self):
        return [bcs.Outcome(0, 0.5, self.density), bcs.Outcome(1, 0.5, 1 - self.density)]


@dataclass
class DividesByDensity:
    name = "divides"

    def critical_alpha(self, prior):
        return 0.1 / prior.density


@dataclass
class WrongMeasurements:
    name = "wrong"

    def generate(self, prior, rng):
        return bcs.Instance(bcs.Problem(rng.standard_normal((3, 5)), np.ones(3), noise_std=0), np.ones(5))


def failures(component):
    return {finding.check for finding in testing.check(component) if finding.outcome == "failed"}


@pytest.mark.parametrize(
    ("cls", "checks"),
    [
        (Exact, set()),
        (Exhaustive, set()),
        (ArrayOption, {"config"}),
        (BadName, {"config"}),
        (Frozen, {"config"}),
        (Maximises, {"easy recovery", "edge sizes"}),
        (DropsTheOffset, {"true energies"}),
        (RescalesTheModel, {"untouched inputs"}),
        (UnseededSampler, {"seeds"}),
        (Inverts, {"easy recovery", "edge sizes"}),
        (OverwritesY, {"untouched inputs"}),
        (UnseededSolver, {"seeds"}),
        (NeedsARow, {"edge sizes"}),
        (ClaimsAProof, {"true claims"}),
        (GivesUp, {"no time left"}),
        (HugeLambda, {"easy recovery"}),
        (LeakyPrior, {"true table", "edge sizes"}),
        (DividesByDensity, {"edge sizes"}),
        (WrongMeasurements, {"true measurements", "edge sizes", "untouched inputs", "seeds"}),
    ],
)
def test_each_fault_fails_its_own_check(cls, checks, monkeypatch):
    monkeypatch.setattr(cls, "__module__", "__main__")  # this file's own imports are not light
    assert failures(cls) == checks


@pytest.mark.parametrize(("module", "checks"), [("json", set()), ("scipy.linalg", {"light imports"})])
def test_a_back_end_imported_at_the_top_fails(module, checks, tmp_path, monkeypatch):
    name = f"imports_{module.replace('.', '_')}"
    (tmp_path / f"{name}.py").write_text(
        f"import dataclasses, {module}\n"
        "@dataclasses.dataclass\n"
        "class Zero:\n"
        "    name = 'zero'\n"
        "    def select(self, problem): return 0.0\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert failures(importlib.import_module(name).Zero) == checks
    del sys.modules[name]


def test_a_failure_says_what_went_wrong_and_where():
    with pytest.raises(AssertionError, match="edge sizes: with M = 0, ValueError"):
        testing.assert_conforms(NeedsARow)
