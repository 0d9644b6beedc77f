"""Builds in processes of their own, which start from one that has imported all that a build needs."""

import multiprocessing
import os
import re
import signal
import sys
from subprocess import CompletedProcess

from liel_assets.cli import main

_IMPORTED = [
    __name__,
    "liel_assets.cli.build",
    "liel_assets.defs.running",
    "liel_assets.training.selection",
    *(f"liel_assets.build.{step}" for step in ("pages", "tables", "types.step", "index", "previews")),
]


def killed_at(pattern):
    """A fault: the build kills itself just before a file operation that matches."""

    def kill(event, arguments):
        is_on_a_file = event in ("open", "os.rename", "os.link", "shutil.rmtree")
        if is_on_a_file and re.search(pattern, f"{event} {arguments}"):
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(kill)


def disk_full_in(pattern):
    """A fault: no file can grow, from the making of a folder that matches until it is cleared away."""
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)

    def limit(event, arguments):
        if event in ("os.mkdir", "shutil.rmtree") and re.search(pattern, str(arguments[0])):
            resource.setrlimit(resource.RLIMIT_FSIZE, (100 if event == "os.mkdir" else soft, hard))

    sys.addaudithook(limit)


def forked_build(home, fault=None):
    """The status and the output of `liel build --kb-only --json`, which first calls `fault`."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_IMPORTED)
    # Pipes, since a limit on the size of files would cut a log short.
    (out, child_out), (err, child_err) = context.Pipe(duplex=False), context.Pipe(duplex=False)
    process = context.Process(target=_build, args=(home, fault, child_out, child_err))
    with child_out, child_err:
        process.start()
    stderr, stdout = _text(err), _text(out)
    process.join()
    return CompletedProcess(process.name, process.exitcode, stdout, stderr)


def _build(home, fault, out, err):
    os.dup2(out.fileno(), 1)
    os.dup2(err.fileno(), 2)
    if fault:
        fault()
    main(["build", "--kb-only", "--json", "--home", str(home)])


def _text(pipe):
    with pipe, open(pipe.fileno(), encoding="utf-8", closefd=False) as file:
        return file.read()
