"""The site's settings and its Jinja templates: the project's own first, then the built-in ones."""

import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import jinja2
from markupsafe import Markup

from generator.definition.schema import SiteSettings
from generator.definition.sources import read_text, require_inside
from generator.locations import BUILT_IN_TEMPLATES
from generator.model.drawings import Palette
from generator.pages.styles import colour_rules
from generator.pages.versions import versioned_sheets
from generator.problems import Problem, ProblemError
from generator.text import numbers

STYLESHEET = "static/site.css"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Theme:
    """Renders templates with the site's settings. Each process of a build has one."""

    def __init__(
        self,
        site: SiteSettings,
        overrides: Path,
        bytecode: jinja2.BytecodeCache | None = None,
    ) -> None:
        self.site = site
        self.palette = Palette(**site.colors.non_defaults())
        self._overrides = overrides.absolute()
        built_in = jinja2.FileSystemLoader(BUILT_IN_TEMPLATES)
        self.environment = jinja2.Environment(
            loader=jinja2.ChoiceLoader(
                [
                    jinja2.FunctionLoader(self._own_template),
                    built_in,
                    # Lets an override extend the template that it replaces.
                    jinja2.PrefixLoader({"liftlog": built_in}),
                ]
            ),
            autoescape=True,
            auto_reload=False,
            bytecode_cache=bytecode,
            lstrip_blocks=True,
            trim_blocks=True,
            undefined=jinja2.StrictUndefined,
        )
        self.environment.globals["site"] = site
        self.environment.filters["long_date"] = numbers.date

    def render(self, template: str, /, **values: object) -> Markup:
        with self._blaming_overrides():
            return Markup(self.environment.get_template(template).render(values))

    def render_xml(self, template: str, /, **values: object) -> bytes:
        return _NOT_IN_XML.sub("", self.render(template, **values)).encode("utf-8")

    def text(self, name: str) -> str:
        """A file among the templates, as it stands."""
        assert self.environment.loader
        return self.environment.loader.get_source(self.environment, name)[0]

    def static_files(self) -> dict[str, bytes]:
        """Reads the static files, by path from the site's root, with the palette in site.css."""
        files = {name: path.read_bytes() for name, path in _static(BUILT_IN_TEMPLATES)}
        for name, path in _static(self._overrides):
            try:
                require_inside(self._overrides.parent, self._project_path(name))
                files[name] = path.read_bytes()
            except ProblemError as error:
                cause, remedy = error.problems[0].cause, "Put the file itself here, not a link."
                raise ProblemError(Problem(cause, remedy, file=self._project_path(name))) from None
            except OSError as error:
                cause, remedy = f"{error.strerror}.", "Check the file and its permissions."
                raise ProblemError(Problem(cause, remedy, file=self._project_path(name))) from None
        files[STYLESHEET] += (self.text("charts.css") + colour_rules(self.palette)).encode("utf-8")
        return versioned_sheets(files)

    def _project_path(self, name: str) -> str:
        return f"{self._overrides.name}/{name}"

    def _own_template(self, name: str) -> tuple[str, str, None] | None:
        path = self._overrides.joinpath(*jinja2.loaders.split_template_path(name))
        if not path.is_file():
            return None
        return read_text(self._overrides.parent, self._project_path(name)), str(path), None

    @contextmanager
    def _blaming_overrides(self) -> Iterator[None]:
        """An error under one of the project's templates is the author's to mend, not a crash."""
        try:
            yield
        except ProblemError:
            raise
        except Exception as error:
            # Jinja rewrites tracebacks, so that its frames name the template and its line.
            own = [
                (Path(frame.f_code.co_filename).relative_to(self._overrides), line)
                for frame, line in traceback.walk_tb(error.__traceback__)
                if Path(frame.f_code.co_filename).is_relative_to(self._overrides)
            ]
            if not own:
                raise
            name, line = own[-1][0].as_posix(), own[-1][1]
            cause, remedy = _explained(error, name)
            raise ProblemError(Problem(cause, remedy, (), self._project_path(name), line)) from None


def _explained(error: Exception, name: str) -> tuple[str, str]:
    if isinstance(error, RecursionError):
        remedy = f'To build on the built-in one, write {{% extends "liftlog/{name}" %}}.'
        return "This template extends or includes itself.", remedy
    if isinstance(error, jinja2.TemplateNotFound):
        return f"There is no template '{error.name}'.", "Name it by its path within templates/."
    reason = error.message if isinstance(error, jinja2.TemplateError) else str(error)
    return (
        f"This template fails: {str(reason).rstrip('.')}.",
        "Correct this line, or remove the file to go back to the built-in template.",
    )


def _static(templates: Path) -> Iterator[tuple[str, Path]]:
    for path in sorted((templates / "static").rglob("*")):
        name = path.relative_to(templates).as_posix()
        if path.is_file() and "/." not in name and not name.endswith("~"):
            yield name, path
