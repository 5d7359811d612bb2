"""The feature's settings."""

from ...core.settings import Setting

SIZE_MB = Setting("checkpoints_size_mb", 1000, "The size above which old checkpoints are dropped.")
HISTORY = Setting("checkpoints_history", True, "Store conversations too, once an hour.")
