"""Read by each Python that a test starts. Searching imported libraries for garbage doubles Dagster's start-up."""

import atexit
import gc

gc.set_threshold(200_000)
atexit.register(gc.freeze)
