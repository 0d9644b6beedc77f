"""LIEL (Sil and Florian, 2016): a maximum-entropy model of the entities of nearby mentions."""
