"""Files for the user that appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from liel_assets.errors import LielError


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A stream that takes the place of `path`, with its permissions, if the block ends without an error."""
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise LielError(f"{path} is not a regular file, so liel will not replace it.")
    temporary = target.with_name(f".{target.name}.{os.urandom(6).hex()}.part")
    try:
        stream = temporary.open("xb")
    except OSError as error:
        raise LielError(f"{path} cannot be written: {error.strerror}.") from None
    try:
        with stream:
            if target.exists():
                shutil.copymode(target, temporary)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
