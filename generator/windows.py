"""What Windows does differently with files and processes. Each function works on any system."""

import ntpath
import os
import re
import sys
from functools import cache
from pathlib import Path
from typing import Any

_LONG, _LONG_SHARE = "\\\\?\\", "\\\\?\\UNC\\"
# "Naming Files, Paths, and Namespaces", in Microsoft's Win32 documentation.
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?", re.I | re.S)
_FORBIDDEN = re.compile(r'[\x00-\x1f<>:"|?*]|[. ]\Z')
_TICKS_BEFORE_1970 = 116_444_736_000_000_000  # of 100 ns, from 1601

IS_WINDOWS = sys.platform == "win32"


def is_reserved(name: str) -> bool:
    """Whether no file or folder can have this name on Windows, like `aux`, `con.png` or `a:b`."""
    return bool(_DEVICE.fullmatch(name) or _FORBIDDEN.search(name))


def long_path(path: Path | str) -> str:
    """A path in the form that Windows takes past 260 characters. Join no text with slashes on."""
    if not IS_WINDOWS:
        return os.fspath(path)
    whole = ntpath.abspath(usual_path(path))
    return _LONG_SHARE + whole[2:] if whole.startswith("\\\\") else _LONG + whole


def usual_path(path: Path | str) -> str:
    """Undoes `long_path`."""
    text = os.fspath(path)
    if text.startswith(_LONG_SHARE):
        return "\\\\" + text.removeprefix(_LONG_SHARE)
    return text.removeprefix(_LONG)


def changed_at(path: str, found: os.stat_result) -> int:
    """When a file last changed, in nanoseconds. Unlike `st_mtime`, tools do not set this back."""
    if sys.platform == "win32":  # where `st_ctime` is when it was created
        import ctypes

        kernel = _kernel()
        read_attributes, share_all, open_existing = 0x80, 7, 3
        handle = kernel.CreateFileW(path, read_attributes, share_all, None, open_existing, 0, None)
        basic_info = (ctypes.c_int64 * 5)()  # created, read, written, changed, attributes
        kernel.GetFileInformationByHandleEx(
            ctypes.c_void_p(handle), 0, basic_info, ctypes.sizeof(basic_info)
        )
        kernel.CloseHandle(ctypes.c_void_p(handle))
        ticks: int = basic_info[3]  # 0 if that failed, and on FAT, which keeps no such time
        return (ticks - _TICKS_BEFORE_1970) * 100 if ticks else found.st_mtime_ns
    return found.st_ctime_ns


def end_children_with_this_process() -> None:
    """Joins a job, whose processes Windows ends when this one does. Elsewhere, use a group."""
    if sys.platform == "win32":
        import ctypes

        kernel = _kernel()
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))  # open until the process ends
        extended_limits, kill_on_close = 9, 0x2000
        limits = (ctypes.c_uint32 * 36)()  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, on 64 bits
        limits[4] = kill_on_close
        kernel.SetInformationJobObject(job, extended_limits, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(kernel.GetCurrentProcess()))


if sys.platform == "win32":

    @cache
    def _kernel() -> Any:
        import ctypes

        kernel = ctypes.WinDLL("kernel32")
        for gives_handle in (kernel.CreateFileW, kernel.CreateJobObjectW, kernel.GetCurrentProcess):
            gives_handle.restype = ctypes.c_void_p
        return kernel
