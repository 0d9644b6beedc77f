"""Mentions, candidates, features, models and the Linker."""
