"""An entity linker for any language, built from its Wikipedia dump."""
