"""Whether a mention names a person, an organization, a place or something else."""
