"""What is known of each paid job, kept on disk, and which job a model belongs to.

The last bits of a QUBO depend on BLAS and its threads. No hash can ignore them without having a boundary
that rounding may cross, so each job's model is stored, and a new one is compared with those.
"""

import hashlib
import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import dimod
import numpy as np
from filelock import FileLock, Timeout
from platformdirs import user_state_path

import bcs

ROUNDING = 1024 * np.finfo(float).eps  # of the largest term, by which two builds of one model may differ
CHUNK = 4096  # coefficients compared at a time


class Receipt:
    """A job's record, which goes by the `label` that the job has on Leap."""

    def __init__(self, folder: Path, label: str) -> None:
        self.label, self.path = label, folder / f"{label}.json"

    def read(self) -> dict[str, Any] | None:
        return json.loads(self.path.read_text()) if self.path.exists() else None

    def write(self, **facts: Any) -> None:
        draft = self.path.with_suffix(".tmp")
        draft.write_text(json.dumps(facts))
        draft.replace(self.path)


@contextmanager
def receipt_for(qubo: bcs.Qubo, bqm: dimod.BQM, terms: object, ctx: bcs.Context) -> Iterator[Receipt]:
    """The locked receipt for this model under these `terms`, which must match exactly."""
    folder = user_state_path("bcs") / "leap"
    digest = hashlib.sha256(repr(terms).encode())
    models = folder / f"models-{digest.hexdigest()[:32]}-{len(bqm)}"
    linear, quadratic, *_ = bqm.to_numpy_vectors()
    for values in (linear, *quadratic):
        digest.update(np.ascontiguousarray(values).data)
    try:
        models.mkdir(0o700, parents=True, exist_ok=True)
        with _locked(models / ".lock", ctx):
            receipt = _choose(Receipt(folder, f"bcs-{digest.hexdigest()[:32]}"), qubo, models)
    except OSError as error:
        raise bcs.SolverError(
            f"cannot keep receipts in {folder} ({error.strerror}), so nothing was submitted. "
            "On Linux, set XDG_STATE_HOME to a lasting folder that you can write to"
        ) from None
    with _locked(receipt.path.with_suffix(".lock"), ctx):
        yield receipt


@contextmanager
def _locked(path: Path, ctx: bcs.Context) -> Iterator[None]:
    try:
        held = FileLock(path).acquire(max(ctx.remaining, 0) if math.isfinite(ctx.deadline) else -1)
    except Timeout:
        raise bcs.SolverError("another command was busy with this job until time_limit ran out") from None
    with held:
        yield


def _choose(own: Receipt, qubo: bcs.Qubo, models: Path) -> Receipt:
    """The receipt of a stored model that differs only by rounding, or else `own`, whose model is stored."""
    matrix = qubo.matrix
    coefficients = np.concatenate([matrix.diagonal(), *(row[i + 1 :] for i, row in enumerate(matrix))])
    # The linear terms can be small differences of products of y and a column of A.
    largest = max(np.abs(coefficients).max(), qubo.scale, math.sqrt(abs(qubo.offset)) * math.sqrt(qubo.scale))

    def matches(path: Path) -> bool:
        stored = np.load(path, mmap_mode="r")
        return all(
            np.abs(stored[at : at + CHUNK] - coefficients[at : at + CHUNK]).max() <= ROUNDING * largest
            for at in range(0, len(coefficients), CHUNK)
        )

    if not own.path.exists() and (twin := next(filter(matches, sorted(models.glob("*.npy"))), None)):
        return Receipt(own.path.parent, twin.stem)
    if not (path := models / f"{own.label}.npy").exists():
        with (draft := path.with_suffix(".tmp")).open("wb") as file:
            np.save(file, coefficients)
        draft.replace(path)
    return own
