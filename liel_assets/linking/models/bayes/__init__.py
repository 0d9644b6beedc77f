"""The generative model of Barrena, Soroa and Agirre (2015)."""
