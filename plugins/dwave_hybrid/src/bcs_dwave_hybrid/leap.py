"""Runs a model on Leap, and pays for it at most once.

A job's receipt is a file named after its content. It is written before the job is submitted, gains the
problem id as soon as Leap gives one, and then the answer. A later attempt goes on from whatever it holds.
"""

import hashlib
import json
from typing import Any

import dimod
import numpy as np
from dwave.cloud import Future, api
from dwave.system import LeapHybridSampler
from filelock import FileLock
from platformdirs import user_state_path

import bcs
from bcs_dwave_hybrid.account import explained, http_status, login, settings

DEAD = ("FAILED", "CANCELLED")
RESUME = "Run the same command again to collect the answer, at no further charge"

# The client loses one of two futures that poll for the same id, so a job that was left waiting keeps its own.
_waiting: dict[str, Future] = {}


class Job:
    """`seconds` is the time to ask for, None for Leap's minimum, and `promised` is the most it may cost."""

    def __init__(
        self, bqm: dimod.BQM, ctx: bcs.Context, seconds: float | None, promised: float, timeout: float
    ) -> None:
        self.bqm, self.ctx, self.seconds, self.promised, self.timeout = bqm, ctx, seconds, promised, timeout
        service = [settings().get(key) for key in ("endpoint", "region", "solver")]
        digest = hashlib.sha256(repr((service, ctx.seed, float(promised))).encode())
        linear, quadratic, *_ = bqm.to_numpy_vectors()
        for values in (linear, *quadratic):
            digest.update(np.ascontiguousarray(values).data)
        self.label = f"bcs-{digest.hexdigest()[:32]}"
        self.receipt = user_state_path("bcs") / "leap" / f"{self.label}.json"

    def answer(self) -> dimod.SampleSet:
        sampler = login()
        self.receipt.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.receipt.with_suffix(".lock")):
            known = json.loads(self.receipt.read_text()) if self.receipt.exists() else None
            if known and "answer" in known:
                samples = dimod.SampleSet.from_serializable(known["answer"])
                samples.info["reused"] = True
                return samples
            with explained(f"The exchange with Leap broke off. Check the network. {RESUME}"):
                problem_id = None if known is None else known.get("id") or self._look_up(sampler)
                future = self._resume(sampler, problem_id) if problem_id else self._submit(sampler)
                samples = self._collect(future)
            samples.info["reused"] = problem_id is not None
            self._record(id=future.id, answer=samples.to_serializable())
            return samples

    def _record(self, **facts: Any) -> None:
        draft = self.receipt.with_suffix(".tmp")
        draft.write_text(json.dumps(facts))
        draft.replace(self.receipt)

    def _look_up(self, sampler: LeapHybridSampler) -> str | None:
        """The id of a job that was sent by a process that never heard back, if it arrived."""
        with api.Problems.from_config(sampler.client.config) as problems:
            found = problems.list_problems(label=self.label)
        return next((job.id for job in found if job.label == self.label and job.status not in DEAD), None)

    def _resume(self, sampler: LeapHybridSampler, problem_id: str) -> Future:
        future = _waiting.pop(problem_id, None)
        return future if future and not future.done() else sampler.client.retrieve_answer(problem_id)

    def _submit(self, sampler: LeapHybridSampler) -> Future:
        shortest = float(sampler.min_time_limit(self.bqm))
        if shortest > self.promised + 1e-9:
            raise bcs.SolverError(
                f"Leap's shortest job of this size takes {shortest:g} s, more than the {self.promised:g} s "
                f"budgeted, so nothing was submitted. solver.seconds={np.ceil(shortest):g} allows it"
            )
        seconds = max(self.seconds or 0, shortest)
        data_id = sampler.solver.upload_bqm(self.bqm).result()
        if self.ctx.remaining < seconds:
            raise bcs.InputError(
                f"the time limit leaves less than the {seconds:g} s that this job takes on Leap, "
                "so nothing was submitted. Raise time_limit"
            )
        self._record()
        return sampler.solver.sample_bqm(data_id, time_limit=seconds, label=self.label)

    def _collect(self, future: Future) -> dimod.SampleSet:
        if future.wait_id():  # bounded by the client's request timeout
            self._record(id=future.id)
        if not future.wait(max(0, min(self.timeout, self.ctx.remaining))):
            _waiting[future.id] = future
            option = "time_limit" if self.ctx.expired else "solver.timeout"
            raise bcs.SolverError(f"Leap had not finished job {future.id} within {option}. {RESUME}")
        try:
            samples = future.wait_sampleset()
        except Exception as error:
            status = http_status(error) or 0
            refused = future.id is None and 400 <= status < 500
            if not (refused or status == 404 or future.remote_status in DEAD):
                raise
            self.receipt.unlink()
            job = f"job {future.id}" if future.id else "the job"
            with explained(f"Leap has no answer to {job}. Running the same command again submits a new one"):
                raise
        facts = {key: samples.info.get(key) for key in ("problem_id", "charge_time", "run_time")}
        samples.info.clear()
        samples.info.update(facts, leap_solver=future.solver.name)
        return samples
