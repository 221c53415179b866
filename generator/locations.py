"""Where liftlog's own files are."""

from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries the templates inside the package; a checkout has them beside it.
_PACKED = PACKAGE / "_theme"
BUILT_IN_TEMPLATES = _PACKED if _PACKED.is_dir() else PACKAGE.parent / "templates"
