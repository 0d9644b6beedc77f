"""The entities that a name may stand for."""
