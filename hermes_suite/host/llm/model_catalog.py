"""Which model the user has chosen, and what Hermes knows of the others."""

import json
import os
import sys
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ...core import settings
from ...core.profile import Profile
from ..internals import loaded


class Abilities(NamedTuple):
    window: int = 0
    """In tokens. 0 if it is not known."""
    tools: bool = False
    vision: bool = False


def default_model(profile: Profile) -> str:
    return _configured(profile, "default") or _configured(profile, "model")


def is_chosen_by_hand(profile: Profile, model: str) -> bool:
    """Whether it is any but the profile's default, or was named when Hermes was started."""
    named = any(word.startswith(("-m", "--model", "--provider")) for word in sys.argv[1:])
    named = named or bool(os.environ.get("HERMES_INFERENCE_MODEL"))
    return named or _bare(model) != _bare(default_model(profile))


def abilities(profile: Profile, model: str) -> Abilities:
    """From the catalogue that Hermes has saved. Nothing is fetched."""
    provider = _configured(profile, "provider")
    provider = (loaded("agent.models_dev", "PROVIDER_TO_MODELS_DEV") or {}).get(provider, provider)
    file = profile.home / "models_dev_cache.json"
    try:
        return _catalogued(file, file.stat().st_mtime_ns, provider, model)
    except OSError:
        return Abilities()


@lru_cache(maxsize=32)
def _catalogued(file: Path, _version: int, provider: str, model: str) -> Abilities:
    with suppress(ValueError, LookupError, TypeError, AttributeError, OverflowError):
        entry = json.loads(file.read_bytes())[provider]["models"][model]
        window = entry["limit"].get("input") or entry["limit"]["context"]
        sees = "image" in entry.get("modalities", {}).get("input", ())
        return Abilities(int(window), bool(entry.get("tool_call")), sees)
    return Abilities()


def _configured(profile: Profile, key: str) -> str:
    """`model` holds keys, or is just the default's name."""
    model = settings.parse(profile.config).get("model")
    return str((model if isinstance(model, dict) else {"default": model}).get(key) or "")


def _bare(model: str) -> str:
    """For some providers, Hermes drops the maker's name and turns dots into dashes."""
    return model.rpartition("/")[2].lower().replace(".", "-")
