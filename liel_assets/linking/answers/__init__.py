"""From a ranking to what callers see."""
