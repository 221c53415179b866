"""Starts a build. When nothing has changed it ends here, before any heavy import."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from generator.definition.sources import read_settings, read_sources
from generator.digests import UNANSWERED, file_digest, value_digest
from generator.pipeline.cache import Cache, CacheTable
from generator.pipeline.fingerprint import templates_digest
from generator.pipeline.manifest import MANIFEST
from generator.pipeline.options import (
    BuildOptions,
    Built,
    ProgressCallback,
    no_progress,
    work_folder,
)
from generator.pipeline.output import check_place
from generator.pipeline.stamps import Stamps
from generator.private.secret import secret_state
from generator.problems import Problems

_WHOLE = "site"


def build(
    options: BuildOptions, progress: ProgressCallback = no_progress, sought: set[str] | None = None
) -> Built:
    """Raises ProblemError with every problem found, and then leaves the output as it was.

    Even then, `sought` gains each path and glob that it looked for, for a preview to watch.
    """
    read_settings(options.root)  # refuses a folder that is no project
    check_place(options)
    with one_at_a_time(options.root, "build"):  # first, since the sources may change meanwhile
        return _build(options, progress, set() if sought is None else sought)


def _build(options: BuildOptions, progress: ProgressCallback, sought: set[str]) -> Built:
    problems = Problems()
    settings = read_settings(options.root)
    sources = read_sources(options.root, problems)
    sought.update(source.file for source in sources)
    templates = templates_digest(options.root)
    key = value_digest(settings, sources, templates, options.base_url, options.drafts)
    key = value_digest(key, options.encrypt, options.preview, secret_state(options.root))
    cache, stamps = Cache.of_output(options), Stamps(options.output)
    table: CacheTable[Built] = CacheTable(cache, _WHOLE, Built, stamps)
    last = table.get(_WHOLE, key)
    if last and not problems.found and _inputs_unchanged(options, last.value):
        sought.update(last.value.inputs)
        return last.value

    earlier = table.slots.get(_WHOLE)
    with stamps.looking_ahead(earlier.files if earlier else ()):
        from generator.pipeline.pipeline import run_pipeline

    built, files = run_pipeline(
        options, settings, sources, templates, stamps, problems, progress, sought
    )
    if files:
        unchanged = msgspec.structs.replace(built, written=0, removed=0, notes=())
        table.put(_WHOLE, key, unchanged, (*files, MANIFEST))
    table.save(keep=[_WHOLE] if files else [])
    cache.forget_old_siblings()
    return built


def _inputs_unchanged(options: BuildOptions, built: Built) -> bool:
    return all(_digest_now(options.root / file) == was for file, was in built.inputs.items())


def _digest_now(file: Path) -> str:
    """A link such as /about was first sought as a file, and counts on there being none."""
    try:
        return file_digest(file)
    except (OSError, ValueError):
        return UNANSWERED


@contextmanager
def one_at_a_time(root: Path, job: str) -> Iterator[None]:
    from filelock import FileLock

    folder = work_folder(root)
    folder.mkdir(exist_ok=True)
    with FileLock(folder / f"{job}.lock"):
        (folder / ".gitignore").write_bytes(b"*\n")
        yield
