"""Tokens, case and script folding: the one place that knows about languages."""
