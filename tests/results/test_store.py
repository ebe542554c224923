from pathlib import Path

import pytest

import bcs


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
