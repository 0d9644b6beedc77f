"""Arrays, kernels, threads and processes: helpers that know nothing of texts or entities."""
