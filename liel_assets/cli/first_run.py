"""Shorten the wait for a command's first answer, which is the wait for its kernels."""

import logging
import pickle
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext

import numpy as np

from liel_assets.compute.compiling import when_compiling, without_blas
from liel_assets.linking.answers.choosing import answers_of
from liel_assets.linking.batches.batch import Batch
from liel_assets.linking.batches.sections import sections_of
from liel_assets.linking.linker import AutoLinker, Linker, unpickled
from liel_assets.linking.models.joint.context_features import with_context
from liel_assets.linking.models.joint.name_features import NAME_FEATURES
from liel_assets.linking.models.joint.options import Options
from liel_assets.linking.models.joint.queries import Queries
from liel_assets.linking.models.network import record_of
from liel_assets.linking.models.ranking import ranking_without_nil


@contextmanager
def first_answer(linker: Linker, jobs: int) -> Iterator[None]:
    """Link a command's first batch within this."""
    linker = next(iter(linker.linkers.values())) if isinstance(linker, AutoLinker) else linker
    has_use_for_a_core = jobs > 1 and linker.directory.wiki and linker.model == "joint"
    with without_blas(), _compiling_on_two_cores(linker) if has_use_for_a_core else nullcontext():
        yield


@contextmanager
def _compiling_on_two_cores(linker: Linker) -> Iterator[None]:
    """With a cold cache, a second process compiles the last stages of linking while this one does the first.

    The two meet in the cache. Whatever the other has not put there, this one compiles.
    """
    with ExitStack() as stack:

        def start() -> None:
            from liel_assets.compute.parallel import Processes  # kept out of a short run's start-up

            stack.enter_context(Processes(1)).submit(compile_last_stages, pickle.dumps(linker))

        with when_compiling(start):
            yield


def compile_last_stages(pickled: bytes) -> None:
    """Run them on one made-up candidate."""
    logging.disable()  # the first process has said that it compiles
    index = unpickled(pickled).directory.wiki
    assert index
    batch, first = Batch(index, sections_of("A name", [(2, 6)])), np.zeros(1, np.int64)
    with_context(Queries(batch), Options(first, first, np.zeros(1, record_of(*NAME_FEATURES))), np.ones(1))
    answers_of(batch, ranking_without_nil(batch, first, first, {}), top=0, explain=False)
