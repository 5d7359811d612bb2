"""Taking and restoring checkpoints, which the checkpoints and sync features both do."""
