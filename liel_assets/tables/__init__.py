"""The user's tables, in and out."""
