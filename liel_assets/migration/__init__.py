"""Older stored formats, brought to the current one in a folder of their own."""
