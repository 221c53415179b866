"""The base of every model value."""

from functools import partial
from typing import Any

import msgspec


# A value never refers back to itself, so the garbage collector need not walk millions of them.
class Frozen(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """Fields without a default are always written to JSON, as null where they are None."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Leaves out defaults. msgspec knows one by identity, so a worker would write its copy."""
        defaults = dict(
            zip(reversed(self.__struct_fields__), reversed(self.__struct_defaults__), strict=False)
        )
        values = msgspec.structs.asdict(self).items()
        given = {k: v for k, v in values if k not in defaults or v is not defaults[k]}
        return partial(type(self), **given), ()
