"""One reader for each format in which benchmarks are released."""
