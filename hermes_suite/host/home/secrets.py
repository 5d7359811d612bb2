"""Secrets as Hermes keeps them: in the profile's .env file, or else in the environment."""

import codecs
import io
import os

from ...core.errors import SuiteError
from ...core.profile import Profile
from ..internals import loaded
from .profiles import active_profile, starting_profile


def secret(profile: Profile, name: str) -> str:
    """Never another profile's, although a gateway or a job has one's .env in its environment."""
    if value := in_env_file(profile, name) or _fetched_by_hermes(profile, name):
        return value
    value, first = os.environ.get(name, ""), starting_profile()
    return "" if value and profile != first and value == in_env_file(first, name) else value


def environment_for(profile: Profile) -> dict[str, str]:
    """This process's, less what another profile's .env put there, such as its provider's key."""
    first = starting_profile()
    foreign = _values(_env_text(first)) if profile != first else {}
    return {name: value for name, value in os.environ.items() if foreign.get(name) != value}


def in_env_file(profile: Profile, name: str) -> str:
    text, file = _env_text(profile), profile.home / ".env"
    value = (_values(text).get(name) or "") if name in text else ""
    if "\N{REPLACEMENT CHARACTER}" in value:
        raise SuiteError(f"{name} in {file} is not UTF-8. Save the file as UTF-8.")
    return value


def _env_text(profile: Profile) -> str:
    file = profile.home / ".env"
    content = file.read_bytes() if file.is_file() else b""
    # Windows's Notepad and PowerShell write UTF-16, which Hermes takes too.
    encoding = "utf-16" if content.startswith(codecs.BOM_UTF16_LE) else "utf-8-sig"
    return content.decode(encoding, errors="replace").replace("\0", "")


def _values(text: str) -> dict[str, str | None]:
    from dotenv import dotenv_values

    return dotenv_values(stream=io.StringIO(text), interpolate=False)


def _fetched_by_hermes(profile: Profile, name: str) -> str:
    """From a password manager, for a profile other than the one that the process started with."""
    scope = loaded("agent.secret_scope", "current_secret_scope")
    return str((scope() or {}).get(name, "")) if scope and profile == active_profile() else ""
