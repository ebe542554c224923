import pytest

from bcs.cli.overrides import parse


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("problem.alpha=0.1:0.4:4", [0.1, 0.2, 0.3, 0.4]),
        ("problem.alpha=range(0.1,0.35,0.1)", [0.1, 0.2, 0.3]),
        ("problem.n=10:30:3", [10, 20, 30]),
        ("problem.n=10,20,10", [10, 20]),
        ("solver.beta_range=[1,2],[3,4]", [[1, 2], [3, 4]]),
        ("+solver=glob(sa_*)", ["sa_numba", "sa_openjij"]),
        ("problem.path=a (1).png,007", ["a (1).png", "007"]),
        ("selector.model=it's.npz", ["it's.npz"]),
        ("executor.address=tcp://[::1]:8786", ["tcp://[::1]:8786"]),
        ("out=a,b", ["a,b"]),
    ],
)
def test_a_word_has_its_values_and_hydra_is_given_the_same(text, values):
    word = parse(text)
    assert repr(word.values) == repr(values)
    assert parse(word.text) == word
