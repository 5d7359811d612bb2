"""Lets a feature be declared without importing the code that does its work."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def on_first_use(package: str | None) -> Callable[[str], Callable[..., Any]]:
    """Turns `"module.function"`, in the package, into a function that imports it when called."""

    def deferred(name: str) -> Callable[..., Any]:
        module, _, function = name.rpartition(".")

        def call(*given: Any, **named: Any) -> Any:
            return getattr(import_module(f".{module}", package), function)(*given, **named)

        return call

    return deferred
