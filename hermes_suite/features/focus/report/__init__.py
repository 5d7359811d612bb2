"""Where the week went."""
