"""An inbox item is a habit, or a kind of task that the local model asks for."""

from collections.abc import Mapping
from typing import Any

from ...core.command import Call, Result
from ...core.inbox import Preview
from . import proposing
from .local import routes


def preview(call: Call, request: Mapping[str, Any]) -> Preview:
    return (proposing.preview if "habit" in request else routes.preview)(call, request)


def approve(call: Call, request: Mapping[str, Any], digest: str) -> Result:
    return (proposing.approve if "habit" in request else routes.approve)(call, request, digest)


def reject(call: Call, request: Mapping[str, Any]) -> None:
    (proposing.reject if "habit" in request else routes.reject)(call, request)
