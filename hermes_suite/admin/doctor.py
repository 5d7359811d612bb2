"""`doctor`: tries each part of the suite."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Annotated

from ..core import failures, settings
from ..core.command import Call, Result, Table, View, command
from ..core.dependencies import MISSING, install, install_line, installable, require, unavailable
from ..core.dispatcher import error_result
from ..core.errors import SuiteError
from ..core.feature import Feature
from ..core.text import pluralize
from ..host.home.installation import ensure_enabled, runtime_limits
from ..host.internals import failed_lookups
from .installation import check_ui


def _show_doctor(result: Result) -> View:
    checks = result["checks"]
    rows = [
        (c["name"], "ok" if c["ok"] else "FAILED", c["detail"] if c["ok"] else "") for c in checks
    ]
    yield Table(("check", "result", ""), rows)
    for check in checks:
        if not (check["ok"] or ("install" in result and check["detail"].startswith(MISSING))):
            yield f"{check['name']}: {check['detail']}"
    if "install" in result:
        yield f"Libraries are missing, or their versions do not fit:\n  {result['install']}"
        yield "To have them installed: hermes suite doctor --yes"


@command(show=_show_doctor, example="doctor")
def doctor(
    call: Call, *, yes: Annotated[bool, "Install missing libraries without asking."] = False
) -> Result:
    """Try each part of the suite, and name the fix for any that fails."""
    result = _checked(call)
    if not (absent := installable()):
        return result
    line = install_line(absent)
    with suppress(SuiteError):  # a no, which still gets its report
        yes = yes or call.ask(f"Libraries are missing. This installs them:\n  {line}")
    if not yes:
        return result | {"install": line}
    call.progress("Installing", None)
    install(call.profile, absent)
    return _checked(call)


def _checked(call: Call) -> Result:
    checks: dict[str, Callable[[Call], str]] = {
        "settings": _check_settings,
        "plugin": _check_enabled,
        "state folder": _check_state_folder,
        "hooks": _check_hooks,
        "Hermes": _check_hermes,
        "optional libraries": _check_optional_libraries,
        "dashboard and Desktop": check_ui,
    }
    outcomes = {name: attempt(check, call) for name, check in checks.items()}
    for feature in call.suite.features:
        if outcomes["settings"][0] and call.profile.get(feature.toggle):
            libraries = attempt(partial(_check_libraries, feature), call)
            outcomes[f"{feature.name} libraries"] = libraries
            for name, check in feature.doctor().checks.items() if libraries[0] else ():
                outcomes[f"{feature.name} {name}"] = attempt(check, call)
    report = [{"name": name, "ok": ok, "detail": text} for name, (ok, text) in outcomes.items()]
    if bad := sum(not ok for ok, _ in outcomes.values()):
        error = f"{pluralize(bad, 'check')} failed. Each names its fix."
        return {"status": "error", "error": error, "checks": report}
    return {"checks": report}


def attempt(check: Callable[[Call], str], call: Call) -> tuple[bool, str]:
    try:
        return True, check(call)
    except (SuiteError, OSError) as error:
        return False, error_result(error)["error"]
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


def _check_hermes(call: Call) -> str:
    failed = failed_lookups()
    problems = [
        f"This Hermes has no {lookup.modules.split()[0]}.{lookup.name}, so {lookup.lost}."
        for lookup in failed or ()
    ]
    if problems:
        problems.append("Update the plugin: hermes plugins update hermes-suite")
    with suppress(settings.BrokenConfig):  # which has a check of its own
        problems += runtime_limits(call.profile)
    if problems:
        raise SuiteError("\n".join(problems))
    return "not in this Python" if failed is None else "has all that the suite uses"


def _check_optional_libraries(call: Call) -> str:
    """No fault of the installation, so the check passes."""
    lacking = ", ".join(unavailable())
    return f"no build for this system: {lacking}" if lacking else "all can be had on this system"


def _check_libraries(feature: Feature, call: Call) -> str:
    require(feature.requires)
    return "installed"
