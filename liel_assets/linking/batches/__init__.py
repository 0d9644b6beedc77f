"""Sections of texts and their mentions as arrays, which is how the wiki's models see them."""
