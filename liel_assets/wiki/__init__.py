"""Wikimedia releases, export XML, titles and wikitext."""
