"""Finding and ranking the entries of a catalogue."""
