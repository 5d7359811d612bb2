"""Secrets as Hermes keeps them: in the profile's .env file, or else in the environment."""

import os

from ...core.profile import Profile


def secret(profile: Profile, name: str) -> str:
    file = profile.home / ".env"
    if file.is_file() and name.encode() in file.read_bytes():
        from dotenv import dotenv_values

        if value := dotenv_values(file, encoding="utf-8-sig", interpolate=False).get(name):
            return value
    return os.environ.get(name, "")
