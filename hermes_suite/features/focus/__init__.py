"""Goals for the week, a nudge after a drift, and a queue for side quests."""
