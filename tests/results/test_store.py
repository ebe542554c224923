from pathlib import Path

import pytest

import bcs
from bcs.results.reading import summarise
from bcs.results.store import Store


@pytest.mark.parametrize("shards", [[slice(None)], [slice(2), slice(2, None)]])
def test_a_summary_adds_up_trials_and_sorts_settings_however_they_are_stored(tmp_path, shards):
    rows = [{"key": key, "solver": "a", "n": n, "mse": 0.5} for key, n in enumerate([30, 10, 30, None])]
    store = Store(tmp_path)
    store.record({})
    for shard in shards:
        store.append(rows[shard])
    summary = summarise(tmp_path).sort_values("n")
    assert repr(summary.n.cat.categories.tolist()) == "[10, 30]"
    assert summary[["rows", "mse", "mse_squared"]].to_numpy().tolist() == [
        [1, 0.5, 0.25],
        [2, 1, 0.5],
        [1, 0.5, 0.25],
    ]


@pytest.mark.parametrize(
    ("text", "words"), [('{"name": "my app"}', "not from bcs"), ('{"bcs_format": 99, "runs": []}', "Upgrade")]
)
def test_a_foreign_manifest_is_left_alone(call, tmp_path, text, words):
    (tmp_path / "manifest.json").write_text(text)
    assert words in call("run out=.", 2)
    assert (tmp_path / "manifest.json").read_text() == text


def test_results_of_format_1_open_whole():
    rows = bcs.load(Path(__file__).parents[1] / "stored" / "format1")
    assert rows[["solver", "alpha", "status", "exact", "solver.reads"]].to_numpy().tolist() == [
        ["sa_numba", 0.1, "no_fit", False, 5],
        ["sa_numba", 0.9, "recovered", True, 5],
    ]
