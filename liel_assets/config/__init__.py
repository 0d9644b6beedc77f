"""liel.toml."""
