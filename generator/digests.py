"""Content hashes: XXH3-128, as `xxhsum -H2` prints it. It keeps up with the disk."""

from pathlib import Path

import msgspec
import xxhash

_BLOCK = 1 << 16  # a larger block would be mapped afresh for each small file

UNANSWERED = ""  # in place of the digest of a file or page that is not there


def digest(content: bytes | memoryview) -> str:
    return xxhash.xxh3_128_hexdigest(content)


def value_digest(*values: object) -> str:
    return digest(msgspec.msgpack.encode(values))


def file_digest(path: Path | str) -> str:
    state = xxhash.xxh3_128()
    with open(path, "rb", buffering=0) as file:
        while block := file.read(_BLOCK):
            state.update(block)
    return state.hexdigest()
