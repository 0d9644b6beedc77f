"""Finding the mentions of a text, and which of them name the same thing."""
