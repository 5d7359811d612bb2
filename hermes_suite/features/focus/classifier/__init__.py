"""Which goal a message serves: by its words, and only in doubt by the model."""
