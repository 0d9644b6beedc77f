"""Tables, statistics, the memory-mapped index and publishing."""
