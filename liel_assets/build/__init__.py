"""From a parsed dump to tables, statistics and the index."""
