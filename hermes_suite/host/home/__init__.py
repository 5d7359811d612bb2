"""The files of a Hermes home: its profiles, brain, config, cron jobs and skills."""
