"""Jev's System One protocol."""

import json
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from ....core.errors import SuiteError
from ....core.profile import Profile
from ....host.home.secrets import secret
from ..settings import JEV_MODEL, JEV_URL
from .jev_format import encode

KEY = "HERMES_SUITE_JEV_KEY"
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_LONGEST_REPLY = 2_000_000
_BUSY = (429, 529)
_CAUSES = {
    401: f"the service refused the key in {KEY}",
    402: "the account has no credit",
    403: f"the service refused the key in {KEY}",
    422: "the service did not accept the questions",
}


class Busy(SuiteError):
    """Worth another try in a moment."""


def checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        secure = parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in _LOOPBACK)
        if secure and parts.hostname and not parts.username and parts.port != 0:
            return url
    except ValueError:
        pass
    raise SuiteError("jev needs an https address: hermes suite decisions backend jev --url URL")


def check(profile: Profile) -> None:
    checked_url(profile.get(JEV_URL))
    if not secret(profile, KEY):
        raise SuiteError(f"jev needs a key, as {KEY} in Hermes's file of secrets")


def answers(profile: Profile, body: Mapping[str, Any], deadline: float) -> Any:
    """A redirect is not followed, since the key and the text would go with it."""
    import httpx

    url, reply = profile.get(JEV_URL), b""
    try:
        with httpx.stream(
            "POST",
            url,
            content=encode({"model": profile.get(JEV_MODEL), **body}),
            headers={
                "Authorization": f"Bearer {secret(profile, KEY)}",
                "Content-Type": "application/json",
            },
            timeout=deadline - time.monotonic(),
            trust_env=urlsplit(url).hostname not in _LOOPBACK,
        ) as response:
            if (status := response.status_code) != 200:
                cause = _CAUSES.get(status, f"the service answered with status {status}")
                raise Busy(cause) if status in _BUSY else SuiteError(cause)
            for chunk in response.iter_bytes():
                if len(reply := reply + chunk) > _LONGEST_REPLY or time.monotonic() > deadline:
                    raise SuiteError("the reply was too long or too slow")
        return json.loads(reply)["answers"]
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise SuiteError(f"the service did not answer ({type(error).__name__})") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise SuiteError("the reply was not in Jev's form") from None
