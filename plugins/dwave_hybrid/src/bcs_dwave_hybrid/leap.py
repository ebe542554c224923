"""Runs a model on Leap, and pays for it at most once.

A job's receipt is written before the job is submitted, gains the problem id as soon as Leap gives one, and
then the answer. A later attempt goes on from whatever it holds.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import dimod
import numpy as np
from dwave.cloud import Future, api
from dwave.cloud.exceptions import SolverFailureError
from dwave.system import LeapHybridSampler

import bcs
from bcs_dwave_hybrid.account import explained, http_status, login, settings
from bcs_dwave_hybrid.receipts import Receipt, receipt_for

DEAD = ("FAILED", "CANCELLED")
GONE = (404, 410)
GONE_WORDS = re.compile(r"not found|not exist|expired|no longer|\bgone\b", re.IGNORECASE)
RESUME = "Run the same command again to collect the answer, at no further charge"

# The client loses one of two futures that poll for the same id, so a job that was left waiting keeps its own.
_waiting: dict[str, Future] = {}


def answer(
    qubo: bcs.Qubo, ctx: bcs.Context, seconds: float | None, promised: float, timeout: float
) -> dimod.SampleSet:
    """`seconds` is the time to ask for, None for Leap's minimum, and `promised` is the most it may cost."""
    sampler, bqm = login(), qubo.to_bqm()
    service = [settings().get(key) for key in ("endpoint", "region", "solver")]
    with receipt_for(qubo, bqm, (service, ctx.seed, float(promised)), ctx) as receipt:
        return Job(bqm, ctx, seconds, promised, timeout, receipt).answer(sampler)


def _is_gone(error: BaseException | None) -> bool:
    """Whether Leap has dropped the job. Of an error in a successful reply, the client keeps no code."""
    in_words = isinstance(error, SolverFailureError) and GONE_WORDS.search(str(error))
    return http_status(error) in GONE or bool(in_words)


class Forgotten(Exception):
    """Leap no longer has a job that an earlier attempt submitted."""


@dataclass
class Job:
    bqm: dimod.BQM
    ctx: bcs.Context
    seconds: float | None
    promised: float
    timeout: float
    receipt: Receipt

    def answer(self, sampler: LeapHybridSampler) -> dimod.SampleSet:
        known = self.receipt.read()
        if known and "answer" in known:
            samples = dimod.SampleSet.from_serializable(known["answer"])
            samples.info["reused"] = True
            return samples
        self.lost: list[str] = (known or {}).get("lost", [])  # ids that will never have an answer
        with explained(f"The exchange with Leap broke off. Check the network. {RESUME}"):
            problem_id = None if known is None else known.get("id") or self._look_up(sampler)
            while problem_id:
                with suppress(Forgotten):
                    return self._collect(self._resume(sampler, problem_id), reused=True)
                problem_id = self._look_up(sampler)
            return self._collect(self._submit(sampler), reused=False)

    def _record(self, **facts: Any) -> None:
        self.receipt.write(**facts, lost=self.lost)

    def _look_up(self, sampler: LeapHybridSampler) -> str | None:
        """The id of a job that was sent by a process that never heard back, if it arrived."""
        try:
            with api.Problems.from_config(sampler.client.config) as problems:
                found = problems.list_problems(label=self.receipt.label)
        except Exception as error:
            if not _is_gone(error):
                raise
            return None
        alive = (job for job in found if job.status not in DEAD and job.id not in self.lost)
        return next((job.id for job in alive if job.label == self.receipt.label), None)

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
        return sampler.solver.sample_bqm(data_id, time_limit=seconds, label=self.receipt.label)

    def _collect(self, future: Future, *, reused: bool) -> dimod.SampleSet:
        if future.wait_id():  # bounded by the client's request timeout
            self._record(id=future.id)
        if not future.wait(max(0, min(self.timeout, self.ctx.remaining))):
            _waiting[future.id] = future
            option = "time_limit" if self.ctx.expired else "solver.timeout"
            raise bcs.SolverError(f"Leap had not finished job {future.id} within {option}. {RESUME}")
        try:
            samples = future.wait_sampleset()
        except Exception as error:
            is_refusal = isinstance(error, SolverFailureError) or 400 <= (http_status(error) or 0) < 500
            if not ((is_refusal and future.id is None) or _is_gone(error) or future.remote_status in DEAD):
                raise
            self.lost += [future.id] if future.id else []
            self._record()
            if reused and _is_gone(error):
                raise Forgotten from None
            job = f"job {future.id}" if future.id else "the job"
            with explained(f"Leap has no answer to {job}. Running the same command again submits a new one"):
                raise
        facts = {key: samples.info.get(key) for key in ("problem_id", "charge_time", "run_time")}
        samples.info.clear()
        samples.info.update(facts, leap_solver=future.solver.name, reused=reused)
        self._record(id=future.id, answer=samples.to_serializable())
        return samples
