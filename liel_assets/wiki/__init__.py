"""Wikimedia dumps, export XML, titles and wikitext."""
