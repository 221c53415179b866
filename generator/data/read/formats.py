"""The file formats that liftlog reads, and the names of those that it does not."""

import re

from generator.data.read.files import DataFile

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON = (".jsonl", ".ndjson", ".json")
PARQUET = (".parquet", ".pq")
DATA_SUFFIXES = (".csv", ".tsv", *WORKBOOKS, *JSON, *PARQUET)

_EXPORT = "Save its table as CSV or Parquet, and name that file."
_UNPACK = "Unpack it, or pack it as .zip or .gz."
# A format's name, its extensions, how its files start, and the remedy.
_OTHERS = (
    ("a Stata file", ".dta", rb"<stata_dta>|[\x6e-\x73][\x01\x02]\x01\0", _EXPORT),
    ("an SPSS file", ".sav .zsav .por", rb"\$FL[23]@", _EXPORT),
    ("a SAS file", ".sas7bdat .xpt", rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB", _EXPORT),
    ("an R data file", ".rds .rda .rdata", rb"RD[AX][23]\n|X\n\0\0\0", _EXPORT),
    ("a Python pickle", ".pkl .pickle", rb"\x80[\x02-\x05]", _EXPORT),
    ("an Arrow or Feather file", ".feather .arrow .ipc", rb"ARROW1\0|FEA1", _EXPORT),
    ("an Avro file", ".avro", rb"Obj\x01", _EXPORT),
    ("an ORC file", ".orc", rb"ORC[\0-\x08\x11]", _EXPORT),
    ("an HDF5 file", ".h5 .hdf5", rb"\x89HDF", _EXPORT),
    ("a MATLAB file", ".mat", rb"MATLAB \d\.\d MAT", _EXPORT),
    ("a NumPy file", ".npy .npz", rb"\x93NUMPY", _EXPORT),
    ("an Access database", ".mdb .accdb", rb"\0\x01\0\0Standard ", _EXPORT),
    ("an Apple Numbers file", ".numbers", None, "Export it to Excel or CSV, and name that file."),
    ("a Word document", ".doc .docx", None, "Type its totals under `variants`."),
    ("a PDF", ".pdf", rb"%PDF-", "Type its totals under `variants`."),
    ("a picture", ".png .jpg .jpeg", rb"\x89PNG|\xff\xd8\xff", "Type its totals under `variants`."),
    ("a web page", ".html .htm", rb"(?i)\s*<(!doctype html|html|table)", _EXPORT),
    ("a SQLite database", ".sqlite .sqlite3", rb"SQLite format 3", "Use `data.database`."),
    ("a DuckDB database", ".duckdb", rb".{8}DUCK\x40", "Use `data.database`."),
    ("a tar archive", ".tar .tgz", None, _UNPACK),
    ("a 7-Zip archive", ".7z", rb"7z\xbc\xaf", _UNPACK),
    ("a RAR archive", ".rar", rb"Rar!\x1a", _UNPACK),
    ("compressed with bzip2", ".bz2", rb"BZh\d1AY", _UNPACK),
    ("compressed with xz", ".xz", rb"\xfd7zXZ", _UNPACK),
    ("compressed with Zstandard", ".zst", rb"\x28\xb5\x2f\xfd", _UNPACK),
)
# Formats that are read, where a file's extension says so.
_MISNAMED = (
    ("a zip or an Excel workbook", (".zip", *WORKBOOKS), b"PK\3\4"),
    ("an old Excel workbook", (".xls", *WORKBOOKS), b"\xd0\xcf\x11\xe0"),
    ("a Parquet file", PARQUET, b"PAR1\x15"),
)


def refuse_unreadable(file: DataFile) -> None:
    """Refuses an empty file, or one of another format than liftlog reads or its name says."""
    try:
        with file.stored.open("rb") as stored:
            start = stored.read(64)
    except OSError as error:
        cause = f"The file cannot be read: {error.strerror}."
        raise file.error(cause, "Check the file and its permissions.") from None
    if not start:
        raise file.empty()
    for name, suffixes, signature, remedy in _OTHERS:
        if file.suffix in suffixes.split() or (signature and re.match(signature, start, re.DOTALL)):
            raise file.error(f"This is {name}, which liftlog does not read.", remedy)
    if start.startswith(b"\x1f\x8b") and not file.is_gzipped:
        raise file.error("This file is compressed with gzip.", "Add .gz to its name.")
    for name, fitting, mark in _MISNAMED:
        if start.startswith(mark) and file.suffix not in fitting:
            remedy = f"End its name with {' or '.join(dict.fromkeys(fitting[:2]))}."
            raise file.error(f"This is {name}, whatever its name says.", remedy)
