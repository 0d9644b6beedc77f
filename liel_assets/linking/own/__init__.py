"""The user's own entities, corrections and `only`, laid over the wiki's links."""
