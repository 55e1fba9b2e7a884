"""The commands. Each imports its heavy libraries when it runs, so `--help` answers at once."""
