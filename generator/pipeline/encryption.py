"""The last step for a site with private pages: from its finished files to those that may be seen.

The site is first built as any other, but under .liftlog/. This step copies its public files to the
output, and turns each private folder into one page that holds it encrypted.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from generator.definition.documents import Document
from generator.digests import value_digest
from generator.model.site import Rendered
from generator.pages.theme import Theme
from generator.pages.versions import version_of, with_version
from generator.pipeline.cache import Cache, CacheTable
from generator.pipeline.loading import Content
from generator.pipeline.options import BuildOptions, work_folder
from generator.pipeline.output import Staging, commit, staged
from generator.pipeline.stamps import Stamps
from generator.pipeline.workers import Workers
from generator.private import bundles
from generator.private.keys import FolderKey, secret_id
from generator.private.secret import (
    PRIVATE_FOLDER,
    SECRET_ID_FILE,
    find_secret,
    record_links,
    require_secret,
)

_SCRIPT = f"{PRIVATE_FOLDER}private.js"
_PLACEHOLDER = "@BUNDLE@"


@dataclass
class _Folder:
    """Files that are published together: under the key of `root`, or as they are if it is None."""

    url: str
    root: str | None
    paths: list[str] = field(default_factory=list)
    closed: list[str] = field(default_factory=list)  # encrypted folders that it may link to
    moved_root: str | None = None  # where it is an alias, the root of the page's own key


@dataclass(frozen=True, repr=False)
class Encryption:
    options: BuildOptions  # as they were asked for, with the real output
    plain: Path  # where the site is built first
    secret: str
    whole_site: bool

    @classmethod
    def if_needed(cls, options: BuildOptions, content: Content) -> "Encryption | None":
        """Finds or makes the secret, if this build of private pages is to encrypt them."""
        if not (options.encrypt and options.output):
            find_secret(options.root)  # so that `check` refuses a weak one
            return None
        has_links = options.has_links or (options.output / SECRET_ID_FILE).exists()
        secret = require_secret(options.root, has_links)
        plain = (Cache.of_output(options).folder or work_folder(options.root)) / "plain"
        return cls(options, plain, secret, content.site.private)

    @property
    def plain_options(self) -> BuildOptions:
        return replace(self.options, output=self.plain)

    def write(
        self,
        files: Collection[str],
        pages: Iterable[Rendered],
        private: dict[str, Document],
        theme: Theme,
        workers: Workers,
        stamps: Stamps,
    ) -> tuple[set[str], int, int]:
        """Fills the output. Gives its files, and the numbers written and removed."""
        folders = self._folders(files, pages, private)
        page = partial(theme.render, "private.html", bundle=_PLACEHOLDER)
        own = {_SCRIPT: theme.text("private.js").encode()}
        script = with_version(_SCRIPT, version_of(own[_SCRIPT]))
        holders = {depth: page(script="../" * depth + script).encode() for depth in (0, 2)}
        own[SECRET_ID_FILE] = f"{secret_id(self.secret)}\n".encode()
        if self.whole_site:
            own["404.html"] = page(script=None, bundle=None).encode()
        shared, plain = value_digest(holders, own), Stamps(self.plain)
        keys = {
            name: value_digest(shared, folder, plain.of(folder.paths))
            for name, folder in folders.items()
        }
        table: CacheTable[None] = CacheTable(Cache.of_output(self.options), "bundles", None, stamps)
        stale = [name for name, key in keys.items() if not table.get(name, key)]
        with staged(self.options) as staging:
            work = partial(self._stage, staging, holders)
            done = workers.map("folders encrypted", work, [folders[name] for name in stale])
            for name, made in zip(stale, done, strict=True):
                table.put(name, keys[name], None, made)
            published = {file for name in keys for file in table.slots[name].files}
            published.update(staging.add(own))
            written, removed = commit(staging, published, stamps)
        table.save(keep=keys)
        Cache.of_output(self.plain_options).forget_old_siblings()
        return published, written, removed

    def record(self) -> tuple[str, ...]:
        """Notes in the project that links now exist, and gives what the author should know."""
        return record_links(self.options.root, secret_id(self.secret))

    def _folders(
        self, files: Collection[str], pages: Iterable[Rendered], private: dict[str, Document]
    ) -> dict[str, _Folder]:
        roots: dict[str, list[str]] = defaultdict(list)  # each page's address and earlier ones
        linked: dict[str, set[str]] = {}
        for page in pages:
            entry = page.entry
            roots[entry.file] = [entry.url, *(url for url in entry.aliases if url.endswith("/"))]
            targets = (reference.target for reference in page.references)
            linked[entry.file] = {private[file].url for file in targets if file in private}
        folders: dict[str, _Folder] = {}
        for path in sorted(files):
            url = bundles.bundle_folder(path)
            if owner := private.get(path):
                root = next(filter(url.startswith, roots[owner.file]), None)
                if root is None:  # an alias like old.html, which never was a private link
                    continue
                closed = [""] if self.whole_site else sorted({root, *linked[owner.file]})
                folder = _Folder(url, root, closed=closed, moved_root=owner.url)
            elif self.whole_site:
                folder = _Folder(url, "", closed=[""], moved_root="")
            else:
                folder = _Folder(url, None)
            folders.setdefault(ascii((url, folder.root)), folder).paths.append(path)
        return folders

    def _stage(
        self, staging: Staging, holders: dict[int, bytes], folder: _Folder
    ) -> tuple[str, ...]:
        files = {path: (self.plain / path).read_bytes() for path in folder.paths}
        if folder.root is None:
            return staging.add(files)
        files = {path.removeprefix(folder.url): content for path, content in files.items()}
        header = bundles.Header(folder.url, folder.closed, {})
        if self.whole_site:  # or one page's link would show it without its styles
            header.keys[bundles.STATIC] = self._key("", bundles.STATIC).key.hex()
        target = bundles.redirect_target(folder.url, files)
        if target and folder.moved_root is not None:
            header.moved = self._key(folder.moved_root, target).link
        key = self._key(folder.root, folder.url)
        bundle = bundles.encrypted_bundle(key, header, files)
        page = holders[key.url.count("/")].replace(_PLACEHOLDER.encode(), bundle)
        return staging.add({f"{key.url}index.html": page})

    def _key(self, root: str, folder: str) -> FolderKey:
        return FolderKey.from_secret(self.secret, root).below(folder)
