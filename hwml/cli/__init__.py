"""The `hwml` command: flags, summaries and progress bars."""
