"""The feature's settings, and the libraries that it needs."""

from ...core.settings import Setting

CALLS = Setting("audit_calls", 80, "How many model calls one run may make.")
TOKENS = Setting("audit_tokens", 400_000, "How many tokens one run may use.")
MINUTES = Setting("audit_minutes", 60, "How long one run may take.")
SCRIPT_SECONDS = Setting("audit_script_seconds", 20, "The CPU time of one call of a script.")
MEMORY_MB = Setting("audit_memory_mb", 2000, "How much memory a script may use.")
HOST_EXEC = Setting(
    "audit_host_exec", False, "Where no sandbox works, run the model's scripts without one."
)

REQUIRES = ("bs4", "httpx", "numpy", "psutil", "pypdfium2")
