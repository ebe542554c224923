"""The user's Leap settings and login, and what to tell them when Leap fails. No token gets past here."""

import atexit
import configparser
import errno
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from dwave.cloud.config import ConfigFileError, load_config

import bcs

if TYPE_CHECKING:
    from dwave.system import LeapHybridSampler

# The client logs its whole configuration, and Hydra keeps logs. Its errors reach us as exceptions.
logging.getLogger("dwave.cloud").setLevel(logging.CRITICAL)

SET_TOKEN = "Set DWAVE_API_TOKEN to the token on your Leap dashboard, or run `dwave config create`"
GO_LOCAL = "solver.backend=local runs on this machine instead"
# The client has no error for a spent quota, and often drops the code, so only Leap's words tell.
QUOTA_WORDS = re.compile(r"quota|insufficient .*time|solver access time", re.IGNORECASE)
QUOTA = "Your Leap quota of solver time is used up. Your Leap dashboard shows when it renews"
REMEDIES = {
    401: f"Leap rejected the token. {SET_TOKEN}",
    403: "Leap denies this account access. Check its project and plan on your Leap dashboard",
    429: "Leap's rate limit or your quota is used up. Check your Leap dashboard, and run this again later",
}


def settings() -> dict[str, str]:
    """What the environment and dwave.conf say. This opens no connection."""
    try:
        return dict(load_config())
    except (ConfigFileError, configparser.Error, ValueError) as error:
        raise bcs.SolverError(  # a parser's own message would quote the line at fault
            f"D-Wave's settings cannot be read ({type(error).__name__}). "
            f"Check dwave.conf, DWAVE_CONFIG_FILE and DWAVE_PROFILE; {GO_LOCAL}"
        ) from None


def http_status(error: BaseException | None) -> int | None:
    if error is None:
        return None
    return getattr(error, "error_code", None) or http_status(error.__cause__)


def _is_quota(error: Exception, detail: str) -> bool:
    """A disk has a quota too."""
    return getattr(error, "errno", None) != errno.EDQUOT and bool(QUOTA_WORDS.search(detail))


@contextmanager
def explained(remedy: str) -> Iterator[None]:
    """Turn the client's errors, which are of many types and may quote a header, into one safe to show."""
    try:
        yield
    except (bcs.SolverError, bcs.InputError, MemoryError):
        raise
    except Exception as error:
        detail = f"{type(error).__name__}: {error}"
        for secret in (part for key in ("token", "proxy") for part in settings().get(key, "").split()):
            detail = detail.replace(secret, "***")
        message = QUOTA if _is_quota(error, detail) else REMEDIES.get(http_status(error) or 0, remedy)
        raise bcs.SolverError(f"{message}; {GO_LOCAL} ({detail[:300]})") from None


def login() -> "LeapHybridSampler":
    """This process's one sampler. A login that failed is not tried again until the settings change."""
    current = settings()
    if not current.get("token"):
        raise bcs.SolverError(f"solver.backend=leap needs credentials. {SET_TOKEN}; {GO_LOCAL}")
    outcome = _login(frozenset(current.items()))
    if isinstance(outcome, str):
        raise bcs.SolverError(outcome)
    return outcome


@cache
def _login(cache_key: frozenset[tuple[str, str]]) -> "LeapHybridSampler | str":
    from dwave.system import LeapHybridSampler

    try:
        with explained(
            "The login reached no hybrid solver for binary quadratic models. Check the network, "
            "DWAVE_API_TOKEN, and the endpoint and solver in `dwave config inspect`"
        ):
            # Closing the client waits for a poll in flight, so polls are short.
            sampler = LeapHybridSampler(poll_wait_time=2)
    except bcs.SolverError as error:
        return str(error)
    atexit.register(sampler.client.close, wait=False)
    return sampler
