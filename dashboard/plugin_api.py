"""Mounts the suite's commands in Hermes's web server, which loads this file on its own."""

import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

_BESIDE = Path(__file__).resolve().parents[1] / "hermes_suite" / "__init__.py"
# With pip the package is installed. In a clone it is beside this folder, and on no import path.
_PACKAGE = "hermes_suite_web" if _BESIDE.exists() else "hermes_suite"

if _BESIDE.exists() and _PACKAGE not in sys.modules:
    _spec = spec_from_file_location(_PACKAGE, _BESIDE)
    sys.modules[_PACKAGE] = module_from_spec(_spec)
    _spec.loader.exec_module(sys.modules[_PACKAGE])

_suite = import_module(f"{_PACKAGE}.catalog").SUITE
router = import_module(f"{_PACKAGE}.surfaces.http").routes(_suite)
