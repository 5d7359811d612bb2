"""Who answers a question: this machine, the user's Hermes model, or a Jev service."""
