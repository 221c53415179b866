"""A folder's files as one encrypted bundle, which templates/private.js opens.

Before encryption a bundle is a four-byte length, that much zlib data, and zeros. The data is a line
of JSON (the header), followed by the files that it lists.
"""

import base64
import html
import posixpath
import re
import zlib
from urllib.parse import unquote

import msgspec

from generator.media_types import media_type
from generator.private.keys import FolderKey

STATIC = "static/"
# Sizes are rounded up to this, to say little. A multiple of 3 also leaves base64 no spare bits.
_BLOCK = 3 * 1024
_NONCE_AND_TAG = 12 + 16
_REDIRECT = re.compile(rb'<meta http-equiv="refresh" content="0; url=([^"]+)">')


class Header(msgspec.Struct):
    folder: str
    closed: list[str]  # encrypted folders that it may link to; "" is the whole site
    keys: dict[str, str]  # of other folders that its pages need, in hex
    moved: str | None = None  # the link to go on to
    files: list[tuple[str, str, int]] = []  # name, media type and length
    version: int = 1


def bundle_folder(path: str) -> str:
    """The folder whose bundle holds a file: its own, but assets go with their page."""
    if path.startswith(STATIC):
        return STATIC
    return re.sub(r"((?<![^/])assets/(?!index\.html$))?[^/]*$", "", path, count=1)


def redirect_target(folder: str, files: dict[str, bytes]) -> str | None:
    """The URL that a folder's page sends its readers to, if it is an alias."""
    if len(files) == 1 and (found := _REDIRECT.search(files.get("index.html", b""))):
        target = posixpath.join(folder, unquote(html.unescape(found[1].decode())))
        return posixpath.normpath(target).removesuffix("index.html")
    return None


def encrypted_bundle(key: FolderKey, header: Header, files: dict[str, bytes]) -> bytes:
    """Packs `files`, named from the header's folder, encrypts them and gives the base64."""
    listed = [(name, media_type(name), len(content)) for name, content in files.items()]
    line = msgspec.json.encode(msgspec.structs.replace(header, files=listed))
    packed = zlib.compress(b"".join([line, b"\n", *files.values()]))
    content = len(packed).to_bytes(4) + packed
    padding = bytes(-(len(content) + _NONCE_AND_TAG) % _BLOCK)
    return base64.b64encode(key.encrypt(content + padding))
