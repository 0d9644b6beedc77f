"""Three small model-written wikis."""
