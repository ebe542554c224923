"""How often the verdict is untrue, and how often a right answer is labelled, over many families of data.

`python -m benchmarks.verdict TRIALS [WORD ...]` runs so many trials of the families whose names hold a word.
"""

import math
import sys
from collections import Counter

import numpy as np

import bcs
from benchmarks._families import EXACT, INEXACT, WELL_POSED, Case, Family
from benchmarks.harness import fresh_rng, report
from benchmarks.lattice import warm_up

TIME_LIMIT = 0.05


def outcome(case: Case, is_exact: bool) -> str:
    """Under stated noise `infeasible` is about that statement, which some families get wrong on purpose."""
    result = bcs.solve(case.A, case.y, time_limit=TIME_LIMIT, **case.options)
    is_right = np.array_equal(result.x, case.x)
    if result.status == "recovered":
        return "labelled" if is_right else "untrue"
    if result.status == "infeasible" and (is_exact or not case.options):
        return "untrue"
    return "unlabelled" if is_right else "missed"


def tally(families: dict[str, Family], trials: int, seed: int, words: list[str]) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = {}
    for name, family in families.items():
        if words and not any(word in name for word in words):
            continue
        counts[name] = Counter()
        for trial in range(trials):
            case = family(np.random.default_rng([seed, trial, *name.encode()]))
            counts[name][found := outcome(case, families is EXACT)] += 1
            if found == "untrue":
                print(f"untrue: {name}, trial {trial}, {case.A.shape} {case.A.dtype} {case.options}")
        print(f"{name}: {dict(sorted(counts[name].items()))}", flush=True)
    return counts


def main(trials: int = 640, words: list[str] | None = None) -> None:
    rng = fresh_rng()
    seed = int(rng.integers(2**31))
    print(f"trials from {seed}")
    warm_up(rng)
    for kind, families, share, target in (
        ("exact data", EXACT, 1, "0"),
        ("noisy or mismodelled data", INEXACT, 0.5, "under 0.1%, and no family above 1%"),
    ):
        each = math.ceil(share * trials)
        if counts := tally(families, each, seed, words or []):
            total, worst = sum(counts.values(), Counter()), max(count["untrue"] for count in counts.values())
            measured = (
                f"{total['untrue']} in {total.total():,} trials over {len(counts)} families, of which "
                f"{total['labelled']:,} were recovered; the worst family {worst / each:.1%}"
            )
            report(f"Untrue claims on {kind}", measured, target)
    if total := sum(tally(WELL_POSED, trials // 4, seed, words or []).values(), Counter()):
        right = total["labelled"] + total["unlabelled"]
        measured = f"{total['labelled'] / right:.1%} of {right:,}; {total['untrue']} untrue"
        report("Right answers labelled recovered, with unstated noise", measured, "95%")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), words=sys.argv[2:])
