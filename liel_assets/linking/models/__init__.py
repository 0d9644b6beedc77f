"""The models that choose among candidates: prior, liel, bayes and joint."""
