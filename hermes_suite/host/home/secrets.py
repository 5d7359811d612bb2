"""Secrets come through Hermes, which alone reads the files that hold them."""

import os
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec

from ...core.profile import Profile
from ...core.redaction import MARK, is_secret_name, redact
from ..internals import loaded
from .profiles import active_profile, starting_profile

DECLARED = {
    "HERMES_SUITE_PASSPHRASE": "Sync's passphrase, for joining without a prompt.",
    "HERMES_SUITE_NEW_PASSPHRASE": "The passphrase that `sync passphrase` changes to.",
    "HERMES_SUITE_GIT_TOKEN": "A token for a git remote over HTTPS.",
    "HERMES_SUITE_S3_ACCESS_KEY_ID": "The key id for an S3 remote.",
    "HERMES_SUITE_S3_SECRET_ACCESS_KEY": "The secret key for an S3 remote.",
    "HERMES_SUITE_S3_SESSION_TOKEN": "The session token that goes with temporary S3 keys.",
    "HERMES_SUITE_DB_PASSWORD": "A database's password, for `data connect` without a prompt.",
    "HERMES_SUITE_JEV_KEY": "The key for the `jev` back end of decisions.",
}
"""`make generate` lists them in plugin.yaml, as Hermes's catalogue requires."""


def secret(profile: Profile, name: str) -> str:
    """Never another profile's, although a gateway or a job has one's in its environment."""
    if value := _in_scope(profile, name):
        return value
    if profile == starting_profile():
        return os.environ.get(name) or variables_of(profile).get(name, "")
    return variables_of(profile).get(name) or environment_for(profile).get(name, "")


def environment_for(profile: Profile) -> dict[str, str]:
    """This process's, less what another profile put there, such as its provider's key."""
    first = starting_profile()
    foreign = variables_of(first) if profile != first else {}
    return {name: value for name, value in os.environ.items() if name not in foreign}


def variables_of(profile: Profile) -> dict[str, str]:
    """For a job, the script or the dashboard, where Hermes has opened no scope for the profile."""
    if not ((file := profile.home / ".env").is_file() and find_spec("hermes_constants")):
        return {}
    found = import_module("agent.secret_scope").load_env_file(file)
    # Hermes 0.19 takes a byte order mark for a part of the first name.
    return {name.removeprefix("\ufeff").removeprefix("export "): v for name, v in found.items()}


def secret_mask(profile: Profile) -> Callable[[str], str]:
    """Hides what looks like a secret, and each that the profile has, whatever it looks like."""
    named = variables_of(profile).items()
    known = [value for name, value in named if len(value) > 5 and is_secret_name(name)]

    def mask(text: str) -> str:
        for value in sorted(known, key=len, reverse=True):
            text = text.replace(value, MARK)
        return redact(text)

    return mask


def _in_scope(profile: Profile, name: str) -> str:
    """Without a scope, Hermes answers from the environment, which is the first profile's."""
    get_secret = loaded("agent.secret_scope", "get_secret")
    if get_secret and profile == active_profile():
        is_scoped = loaded("agent.secret_scope", "current_secret_scope")() is not None
        if is_scoped or profile == starting_profile():
            with suppress(RuntimeError):  # a gateway that serves several insists on a scope
                return str(get_secret(name) or "")
    return ""
