"""A file's media type, by its name."""

import mimetypes

# The built-in table alone. Windows' registry may call a script or a stylesheet plain text.
_TYPES = mimetypes.MimeTypes()
for _kind in ("font/woff2", "font/woff", "image/webp"):  # which older Pythons lack
    _TYPES.add_type(_kind, f".{_kind.partition('/')[2]}")


def media_type(name: str) -> str:
    kind, compression = _TYPES.guess_type(name)
    return kind if kind and not compression else "application/octet-stream"
