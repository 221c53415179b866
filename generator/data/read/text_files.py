"""Opens text files, gzipped or not, in their encoding."""

import csv
import gzip
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import webencodings

from generator.data.read.files import DataFile
from generator.data.sql import literal
from generator.definition.schema import Data
from generator.problems import Problem, ProblemError


def encoding_of(file: DataFile, data: Data) -> str:
    """The definition's encoding, else the one that a byte-order mark states, else UTF-8."""
    if data.encoding:
        return data.encoding
    with opened_file(file, None) as raw:
        return str(webencodings.decode(raw.read(3), "utf-8")[1].codec_info.name)


@contextmanager
def opened_text(file: DataFile, encoding: str) -> Iterator[Any]:
    """Opens a text file just after its byte-order mark, if it has one."""
    with opened_file(file, encoding) as text:
        if text.read(1) != "\ufeff":
            text.seek(0)
        yield text


@contextmanager
def opened_file(file: DataFile, encoding: str | None) -> Iterator[Any]:
    """Opens a file as text or else as bytes, and turns any error in reading it into a problem."""
    opener: Callable[..., Any] = gzip.open if file.is_gzipped else open
    options = {"mode": "rt", "encoding": encoding, "newline": ""} if encoding else {"mode": "rb"}
    try:
        with opener(file.stored, **options) as opened:
            yield opened
    except UnicodeError:
        raise not_text(file, encoding or "") from None
    except LookupError:
        remedy = "Use a name such as cp1252, latin-1, utf-16 or shift_jis."
        cause = f"'{encoding}' is not a text encoding."
        raise ProblemError(Problem(cause, remedy, ("data", "encoding"))) from None
    except (OSError, EOFError, zlib.error, csv.Error) as error:
        cause = f"The file cannot be read: {getattr(error, 'strerror', None) or error}."
        raise file.error(cause, "Export it again.") from None


def not_text(file: DataFile, encoding: str) -> ProblemError:
    remedy = "Save it as UTF-8, or name its encoding with `data.encoding`, like cp1252 or utf-16."
    return file.error(f"The file is not {encoding.upper()} text.", remedy)


def reader_arguments(file: DataFile) -> str:
    """How DuckDB's readers of text are to open a file."""
    compression = "gzip" if file.is_gzipped else "none"
    return f"{literal(str(file.stored))}, compression = '{compression}', hive_partitioning = false"
