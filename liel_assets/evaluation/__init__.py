"""Dataset formats, metrics and reports."""
