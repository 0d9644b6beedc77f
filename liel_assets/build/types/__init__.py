"""Types for the entities of any wiki, and a tagger for its mentions, learnt from a few seeds."""
