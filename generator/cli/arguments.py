"""Arguments that several commands take."""

import os
import re
from pathlib import Path

import click

from generator.definition.sources import EXPERIMENTS_FOLDER
from generator.model.site import SITE_ADDRESS


def definition_file(context: click.Context, parameter: click.Parameter, name: str) -> Path:
    by_slug = EXPERIMENTS_FOLDER / f"{name.removesuffix('.md')}.md"
    file = by_slug if not os.path.isfile(name) and os.path.isfile(by_slug) else Path(name)
    click.Path(exists=True, dir_okay=False).convert(file, parameter, context)
    return file


def site_address(_context: click.Context, _option: click.Parameter, url: str | None) -> str | None:
    if url and not re.fullmatch(SITE_ADDRESS, url):
        raise click.BadParameter("give a full address, like https://example.github.io/reports/")
    return url.rstrip("/") + "/" if url else None
