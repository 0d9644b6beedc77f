"""Examples from held-out pages, and the fitting of each model."""
