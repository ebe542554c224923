"""What decides a row's key and its instance, and what does not."""

from dataclasses import dataclass, field

import numpy as np
import pytest

import bcs
from bcs.cli import config
from bcs.registry import Entry, registry
from bcs.results.reading import summarise
from bcs.results.store import Store
from bcs.solving import cell, trial

WORDS = {"problem": "gaussian", "prior": "bernoulli", "channel": "gaussian", "solver": "exhaustive"}


@pytest.fixture
def upgrade(monkeypatch):
    """Replaces the component of a group, as a new release of its package would."""

    def forget():
        for cache in (cell.component, cell.option_columns, cell._channel, trial.method):
            cache.cache_clear()

    def install(group, change):
        old = registry().find(group, WORDS[group])
        new = Entry(old.kind, old.name, change(old.cls), old.package, "2")
        monkeypatch.setitem(registry()._claims, (group, old.name), [new])
        monkeypatch.setitem(registry().entries(group), old.name, new)
        forget()

    yield install
    forget()


def with_more_options(cls):
    @dataclass
    class Later(cls):
        novelty: int = 3
        extras: list[int] = field(default_factory=list)

    return Later


def setting(**changes):
    nodes = {group: {"name": name} | changes.get(group, {}) for group, name in WORDS.items()}
    nodes["problem"]["n"] = 8
    specs = {group: cell.Spec.of(group, node) for group, node in nodes.items()}
    return cell.Cell(**specs, selector=None, seed=0, time_limit=None, paired=True)


def key_and_y(chosen):
    return chosen.keys(np.arange(1)).item(), trial.draw(chosen, 0)[0].problem.y.tolist()


@pytest.mark.parametrize("group", WORDS)
def test_a_new_option_changes_nothing_until_it_is_set(upgrade, group):
    before = key_and_y(setting())
    upgrade(group, with_more_options)
    assert key_and_y(setting()) == key_and_y(setting(**{group: {"novelty": 3}})) == before
    assert key_and_y(setting(**{group: {"novelty": 4}}))[0] != before[0]


def test_rows_from_before_and_after_a_new_option_are_one_setting(upgrade, tmp_path):
    store = Store(tmp_path)
    store.record({})
    store.append(list(trial.rows(setting(), [0])))
    upgrade("solver", with_more_options)
    store.append(list(trial.rows(setting(), [1])))
    store.append(list(trial.rows(setting(solver={"novelty": 4}), [0])))
    assert summarise(tmp_path).set_index("solver.novelty").rows.to_dict() == {3: 2, 4: 1}


def test_channels_share_their_matrices_and_signals():
    lines = "", "channel.noise_std=0.1", "channel.noise_std=0.2"
    cells = [config.single(line.split()).first for line in lines]
    plain, *noisy = (trial.draw(each, 0)[0] for each in cells)
    assert len({each.keys(np.arange(1)).item() for each in cells}) == 3
    for instance, level in zip(noisy, (0.1, 0.2), strict=True):
        assert np.array_equal(instance.problem.A, plain.problem.A)
        assert instance.problem.noise_std == level
        assert np.std(instance.problem.y - plain.problem.y) == pytest.approx(level, rel=0.3)


def test_a_problem_that_ignores_a_correlated_prior_is_refused(upgrade):
    @dataclass
    class Runs:
        name = "bernoulli"
        density = 0.5

        def draw(self, n, rng):
            return np.full(n, float(rng.integers(2)))

    def careless(cls):
        def generate(self, prior, rng):
            x = (rng.random(self.n) < prior.density) * 1.0
            return bcs.Instance(bcs.Problem(np.eye(self.n), x, prior.density), x)

        return type("Careless", (cls,), {"generate": generate})

    upgrade("prior", lambda cls: Runs)
    assert all(np.ptp(trial.draw(setting(), number)[0].signal) == 0 for number in range(5))
    upgrade("problem", careless)
    with pytest.raises(bcs.InputError, match="not independent"):
        trial.draw(setting(), 0)
