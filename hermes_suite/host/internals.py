"""The few parts of Hermes that the suite needs and the plugin API does not offer.

They are looked up, never imported: a Hermes that lacks one, or a process that is not Hermes,
gets None. docs/architecture.md lists each use.
"""

import sys
from typing import Any


def loaded(module: str, name: str) -> Any:
    return getattr(sys.modules.get(module), name, None)
