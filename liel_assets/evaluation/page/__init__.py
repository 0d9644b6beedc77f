"""The report's tables, plots and templates."""
