import pytest


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("fixed", 0, "passed   easy recovery"),
        ("fixed value=10", 1, "failed   easy recovery"),
        ("fixed valeu=10", 2, "no option 'valeu'"),
        ("fixed 10", 2, "reads=20"),
        ("fixed value=[1", 2, "value=[1"),
        ("nonesuch", 2, "bayes"),
    ],
)
def test_the_command(call, arguments, code, words):
    assert words in call(f"check {arguments}", code)
