"""Mapping a file into memory without keeping it open."""

import ctypes
import mmap
import os
import sys
import weakref
from typing import Any, BinaryIO

# Before Python 3.13, `mmap` holds a descriptor for each map: about ninety for a release, where macOS allows 256.
if sys.platform == "win32" or sys.version_info >= (3, 13):

    def mapped(file: BinaryIO) -> Any:
        """The whole file as a read-only buffer."""
        options: dict[str, Any] = {} if sys.platform == "win32" else {"trackfd": False}
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ, **options)

else:
    _libc = ctypes.CDLL(None, use_errno=True)
    _libc.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_int64]
    _libc.mmap.restype = ctypes.c_ssize_t
    _libc.munmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t]

    def mapped(file: BinaryIO) -> Any:
        """The whole file as a read-only buffer."""
        size = os.fstat(file.fileno()).st_size
        address = _libc.mmap(None, size, mmap.PROT_READ, mmap.MAP_SHARED, file.fileno(), 0)
        if address == -1:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), file.name)
        content = (ctypes.c_char * size).from_address(address)
        weakref.finalize(content, _libc.munmap, address, size).atexit = False
        return memoryview(content).toreadonly()
