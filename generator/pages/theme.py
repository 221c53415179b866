"""The site's settings and its Jinja templates: the project's own first, then the built-in ones."""

import datetime
from pathlib import Path

import jinja2
from markupsafe import Markup

from generator.content.schema import SiteSettings
from generator.locations import BUILT_IN_TEMPLATES
from generator.model.drawings import Palette

# Not strftime's, which follow the machine's locale.
_MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip


def long_date(date: datetime.date | str) -> str:
    day = datetime.date.fromisoformat(str(date))
    return f"{day.day} {_MONTHS[day.month - 1]} {day.year}"


class Theme:
    """One for each build, in each process."""

    def __init__(
        self,
        site: SiteSettings,
        overrides: Path,
        bytecode: jinja2.BytecodeCache | None = None,
    ) -> None:
        self.site = site
        self.palette = Palette(**site.colors.model_dump(exclude_none=True))
        built_in = jinja2.FileSystemLoader(BUILT_IN_TEMPLATES)
        self.environment = jinja2.Environment(
            loader=jinja2.ChoiceLoader(
                [
                    jinja2.FileSystemLoader(overrides, encoding="utf-8-sig"),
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
        self.environment.filters["long_date"] = long_date

    def render(self, template: str, /, **values: object) -> Markup:
        return Markup(self.environment.get_template(template).render(values))
