"""The command line, and how a job starts on each engine."""
