"""All that a process needs to turn results into staged files."""

import marshal
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from jinja2 import BytecodeCache, Environment
from jinja2.bccache import Bucket

from generator.definition.schema import SiteSettings
from generator.digests import value_digest
from generator.pages.site_view import SiteIndex
from generator.pages.theme import Theme
from generator.pipeline.cache import Cache
from generator.pipeline.options import BuildOptions
from generator.pipeline.output import Staging


@dataclass
class BuildContext:
    options: BuildOptions
    site: SiteSettings
    key: str  # the digest of what every page depends on: the settings and the templates
    index: SiteIndex
    staging: Staging

    @cached_property
    def theme(self) -> Theme:
        compiled = _CompiledTemplates(Cache.of_project(self.options).below("templates"))
        return Theme(self.site, self.options.root / "templates", compiled)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "theme"}


class _CompiledTemplates(BytecodeCache):
    """Jinja's own file cache would unpickle, and would trust a damaged file."""

    def __init__(self, cache: Cache) -> None:
        self.cache = cache

    def get_bucket(
        self, environment: Environment, name: str, filename: str | None, source: str
    ) -> Bucket:
        bucket = Bucket(environment, value_digest(name), value_digest(ascii(filename), source))
        kept = self.cache.read(bucket.key, tuple[str, bytes])
        if kept and kept[0] == bucket.checksum:
            bucket.code = marshal.loads(kept[1])
        return bucket

    def dump_bytecode(self, bucket: Bucket) -> None:
        self.cache.write(bucket.key, (bucket.checksum, marshal.dumps(bucket.code)))
