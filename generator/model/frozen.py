"""The base of every model value."""

import msgspec


class Frozen(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Fields without a default are always written to JSON, as null where they are None."""
