"""The user's own entities, corrections and tables."""
