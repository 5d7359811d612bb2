"""Shell commands as the agent types them: their words, their steps and what they leave set."""
