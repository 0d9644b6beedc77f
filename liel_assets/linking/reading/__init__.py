"""What a text says of itself, before any source is asked."""
