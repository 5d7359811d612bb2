"""The two doors into the features: running a command and announcing an event."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from . import failures, lock_timeouts
from .command import Call, Command, Result
from .dependencies import require
from .errors import SuiteError, UsageError
from .events import Event
from .feature import Feature
from .profile import Profile
from .settings import BrokenConfig


class Suite(NamedTuple):
    commands: tuple[Command, ...]
    """The commands that belong to no feature."""
    features: Iterable[Feature]

    def feature(self, name: str) -> Feature:
        for feature in self.features:
            if feature.name == name.lower():
                return feature
        names = ", ".join(feature.name for feature in self.features)
        raise UsageError(f"There is no feature named {name!r}. Choose from: {names}.")

    def all_commands(self) -> Iterator[tuple[Feature | None, Command]]:
        yield from ((None, command) for command in self.commands)
        yield from ((feature, command) for feature in self.features for command in feature.commands)

    def run(
        self, feature: Feature | None, command: Command, call: Call, arguments: Mapping[str, Any]
    ) -> Result:
        """Always returns a result: this is where every failure becomes one."""
        try:
            if feature:
                ensure_usable(feature, call)
            return {"status": "ok", **command(call, arguments)}
        except (SuiteError, OSError) as error:
            return error_result(error)
        except Exception as error:
            failures.record(call.profile, f"the {command.name} command", error)
            return error_result(SuiteError(f"Internal error ({error!r}). Run: hermes suite doctor"))

    def announce(self, event: Event) -> list[str]:
        """What the features that are on have to say. One that fails says nothing."""
        return list(self.consult(event))

    def consult(self, event: Event) -> Iterator[Any]:
        """Like `announce`, but a feature is asked only once its reply is wanted."""
        for feature in self.features:
            if type(event) in feature.handlers and (reply := _reply(feature, event)):
                yield reply

    def listens(self, profile: Profile, *events: type) -> bool:
        """Whether any feature that is on handles one of these, for events that are dear to make."""
        return any(
            not feature.handlers.keys().isdisjoint(events) and profile.get(feature.toggle)
            for feature in self.features
        )


def _reply(feature: Feature, event: Event) -> Any:
    with lock_timeouts.during_a_turn():
        try:
            return event.call.profile.get(feature.toggle) and feature.handlers[type(event)](event)
        except Exception as error:
            failures.record(event.call.profile, f"{feature.name} on {type(event).__name__}", error)
            return None


def ensure_usable(feature: Feature, call: Call) -> None:
    try:
        on = call.profile.get(feature.toggle)
    except BrokenConfig:  # which is when checkpoints are needed most
        on = feature.on_by_default
    if not on:
        raise SuiteError(
            f"{feature.name} is off. The owner can turn it on with: hermes suite on {feature.name}"
        )
    require(feature.requires)


def error_result(error: SuiteError | OSError) -> Result:
    if isinstance(error, OSError):
        place = f": {error.filename}" if error.filename else ""
        message = f"{error.strerror or error}{place}. Put that right and try again."
        return {"status": "error", "error": message}
    usage = {"usage": True} if isinstance(error, UsageError) else {}
    return {"status": "error", "error": str(error), **usage}
