"""Seeing, trying and switching the features."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Annotated

from .. import __version__
from ..core import failures, inbox, settings
from ..core.command import Call, Caller, Result, Table, View, Yes, command
from ..core.errors import SuiteError
from ..core.feature import Feature
from ..core.files import private_folder
from ..core.requirements import require
from ..core.suite import failed
from ..core.words import counted
from ..host.files.installation import ensure_enabled
from . import interface

FeatureName = Annotated[str, "A feature, as `status` lists them."]


def _show_status(result: Result) -> View:
    profile = f", profile {result['profile']}" if "profile" in result else ""
    yield f"Hermes Suite {result['version']}{profile}"
    rows = [
        (feature["name"], "on" if feature["on"] else "off", feature.get("detail", ""))
        for feature in result["features"]
    ]
    yield Table(("feature", "state", ""), rows)
    if result.get("inbox"):
        yield f"{counted(result['inbox'], 'item')} for you in: hermes suite inbox"


@command(show=_show_status, example="status", guests=True)
def status(
    call: Call, *, brief: Annotated[bool, "Leave out what each feature holds."] = False
) -> Result:
    """Show which features are on, and what each holds."""
    features = [{"name": f.name, "on": call.profile.get(f.toggle)} for f in call.suite.features]
    if call.caller is Caller.GUEST:
        return {"version": __version__, "features": features}
    for feature, entry in zip(call.suite.features, features, strict=True):
        entry["summary"] = feature.summary
        if not brief:
            ok, detail = _attempt(feature.status, call) if entry["on"] else (True, feature.summary)
            entry |= {"ok": ok, "detail": detail}
    waiting = len(inbox.items(call.profile))
    return {
        "version": __version__,
        "profile": call.profile.name,
        "features": features,
        "inbox": waiting,
    }


def _show_doctor(result: Result) -> View:
    checks = result["checks"]
    rows = [(c["name"], "ok" if c["ok"] else "FAILED", c["detail"] * c["ok"]) for c in checks]
    yield Table(("check", "result", ""), rows)
    yield from (f"{check['name']}: {check['detail']}" for check in checks if not check["ok"])


@command(show=_show_doctor, example="doctor")
def doctor(call: Call) -> Result:
    """Try each part of the suite, and name the fix for any that fails."""
    checks: dict[str, Callable[[Call], str]] = {
        "settings": _check_settings,
        "plugin": _check_enabled,
        "state folder": _check_state_folder,
        "hooks": _check_hooks,
        "dashboard and Desktop": interface.check,
    }
    outcomes = {name: _attempt(check, call) for name, check in checks.items()}
    for feature in call.suite.features:
        if outcomes["settings"][0] and call.profile.get(feature.toggle):
            libraries = _attempt(partial(_check_libraries, feature), call)
            outcomes[f"{feature.name} libraries"] = libraries
            for name, check in feature.checks.items() if libraries[0] else ():
                outcomes[f"{feature.name} {name}"] = _attempt(check, call)
    report = [{"name": name, "ok": ok, "detail": text} for name, (ok, text) in outcomes.items()]
    if bad := sum(not ok for ok, _ in outcomes.values()):
        error = f"{counted(bad, 'check')} failed. Each names its fix."
        return {"status": "error", "error": error, "checks": report}
    return {"checks": report}


def _attempt(check: Callable[[Call], str], call: Call) -> tuple[bool, str]:
    try:
        return True, check(call)
    except (SuiteError, OSError) as error:
        return False, failed(error)["error"]
    except Exception as error:  # the other checks matter most just then
        failures.record(call.profile, "a check", error)
        return False, f"Internal error ({error!r}). Update the plugin, or report it."


def _check_settings(call: Call) -> str:
    settings.parse(call.profile.config)
    for feature in call.suite.features:
        for setting in (feature.toggle, *feature.settings):
            call.profile.get(setting)
    return "config.yaml is valid"


def _check_enabled(call: Call) -> str:
    ensure_enabled(call.profile)
    return f"enabled in profile {call.profile.name}"


def _check_state_folder(call: Call) -> str:
    import tempfile

    state = call.profile.state
    existing = next(folder for folder in (state, *state.parents) if folder.is_dir())
    with tempfile.TemporaryFile(dir=existing, buffering=0) as probe:
        probe.write(b"probe")
    if sys.platform != "win32" and state.is_dir() and state.stat().st_mode & 0o077:
        raise SuiteError(f"Other users can read it. Run:\n  chmod 700 '{state}'")
    return "writable, and private"


def _check_hooks(call: Call) -> str:
    if broken := failures.recent(call.profile):
        raise SuiteError(
            f"Failed within the last day: {'; '.join(broken)}. "
            f"The full errors are in {call.profile.home / 'logs'}."
        )
    return "no failure in the last day"


def _check_libraries(feature: Feature, call: Call) -> str:
    require(feature.requires)
    return "installed"


def _show_toggle(result: Result) -> View:
    state, change = ("on", "appear in") if result["on"] else ("off", "are gone from")
    tools = f" Its tools {change} new conversations." if result["tools"] else ""
    yield f"{result['feature']} is {state}.{tools}"
    if "set_up" in result:
        yield "It is set up."
    if "offer" in result:
        yield result["offer"]
        yield f"To go ahead: hermes suite on {result['feature']} --yes"


@command(show=_show_toggle, example="on data")
def on(call: Call, feature: FeatureName, *, yes: Yes = False) -> Result:
    """Turn a feature on. One that needs a download offers it."""
    result = _toggle(call, feature, True)
    if not (setup := call.suite.feature(feature).setup(call)):
        return result
    with suppress(SuiteError):  # a no, which leaves the feature on
        yes = yes or call.ask(setup.offer)
    if not yes:
        return result | {"offer": setup.offer}
    setup.carry_out()
    return result | {"set_up": True}


@command(show=_show_toggle, example="off data", guarded=True)
def off(call: Call, feature: FeatureName) -> Result:
    """Turn a feature off. What it has stored is kept."""
    return _toggle(call, feature, False)


def _toggle(call: Call, name: str, state: bool) -> Result:
    feature = call.suite.feature(name)
    private_folder(call.profile.home)
    feature.toggle.write(call.profile.config, state)
    tools = [command.tool.name for command in feature.commands if command.tool]
    return {"feature": feature.name, "on": state, "tools": tools}


def _show_demo(result: Result) -> View:
    yield result["notice"]
    for scene in result["scenes"]:
        yield f"== {scene['title']} =="
        yield from (f"{line['who']}: {line['text']}" for line in scene["lines"])


@command(show=_show_demo, example="demo", terminal_only=True)
def demo(
    call: Call, *, ui: Annotated[bool, "Then open the dashboard on it, until Ctrl-C."] = False
) -> Result:
    """Watch the features at work in a throw-away Hermes with a scripted model."""
    from ..demo.playing import play

    return play(call, ui)
