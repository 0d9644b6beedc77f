"""One reader for each format in which tables are saved."""
