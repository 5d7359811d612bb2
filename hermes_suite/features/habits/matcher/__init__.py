"""Whether a tool call or an answer breaks a rule: what it does, against what the rule stops."""
