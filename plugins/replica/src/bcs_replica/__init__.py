"""Recovery thresholds and typical errors in the large-system limit."""

import bcs
from bcs_replica.theories import L1, Amp, BoxL1, MaximumEntropy, NonnegativeL1


@bcs.hookimpl
def bcs_theories() -> list[type]:
    return [BoxL1, MaximumEntropy, Amp, NonnegativeL1, L1]
