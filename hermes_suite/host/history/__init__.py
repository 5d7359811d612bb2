"""What Hermes recorded of earlier conversations, read only through SQLite."""
