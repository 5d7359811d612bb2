"""Shell commands as the agent types them: their steps, their files and what they leave set."""
