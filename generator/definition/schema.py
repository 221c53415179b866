"""The schema of front matter and of site.yaml."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, model_validator

from generator.definition.design import Design
from generator.definition.events import DayOrTime, EventLog, TimeZone
from generator.definition.life import DecidedSpec, PlanSpec
from generator.definition.scalars import Choice, Date, Many, Schema, Text, Words, matching
from generator.model.limits import MAX_SEGMENT_COLUMNS
from generator.model.site import SITE_ADDRESS

STANDARD = ("alpha", "alternative", "correction")  # of proof

Colour = Annotated[str, matching(r"#[0-9a-fA-F]{6}", '"#0F5499"')]
SiteUrl = Annotated[
    str,
    matching(SITE_ADDRESS, "https://example.github.io/reports/"),
    AfterValidator(lambda url: url.rstrip("/") + "/"),
]


class FrontMatter(Schema):
    title: Text
    subtitle: Text | None = None
    description: Text | None = None
    author: Text | None = None
    date: Date | None = None
    updated: Date | None = None
    tags: Words = ()
    series: Text | None = None
    source: Text | None = None
    draft: bool = False
    unlisted: bool = False
    private: bool = False  # implies `unlisted`
    aliases: Many[Text] = ()


class ArmSource(Schema):
    path: Text | None = None  # `data.path` by default
    sheet: Text | None = None
    columns: dict[Text, Text] = {}  # its own columns, by the names that all arms share


class Data(Schema):
    path: Text | None = None
    sheet: Text | None = None
    arms: dict[Text, ArmSource] = {}
    tables: dict[Text, Text] = {}  # files that `query` reads, by the name it gives them
    events: dict[Text, EventLog] = {}
    through: DayOrTime | None = None  # how far the logs are complete
    time_zone: TimeZone | None = None  # of exposures and events whose times name none
    query: Text | None = None
    database: Text | None = None
    where: Text | None = None
    keep: dict[Text, Many[Text]] = {}
    variant: Text | None = None
    label: Text | None = None
    unit_id: Text | None = None
    cluster: Text | None = None
    categories: Many[Text] = ()  # covariates whose numbers are only names
    size: Text | None = None
    date: Text | None = None
    cumulative: bool | None = None  # left unsaid, totals that look like running ones are refused
    duplicates: Literal["drop", "largest", "keep"] | None = None  # left unsaid, they are refused
    decimal: Literal[".", ","] | None = None
    date_format: Text | None = None
    year: Annotated[int, Field(ge=1900, le=2200)] | None = None  # where the dates have none
    encoding: Text | None = None
    publish: bool = False  # pages may link to the files, and so publish every row
    transpose: bool = False
    short_rows: Choice[Literal["pad"]] | None = None
    hidden_rows: Choice[Literal["include", "exclude"]] | None = None

    @property
    def unit_column(self) -> str | None:
        return None if (self.unit_id or "").lower() == "none" else self.unit_id

    @property
    def cluster_column(self) -> str | None:
        return None if (self.cluster or "").lower() == "none" else self.cluster


class Collection(Schema):
    id: Text
    title: Text | None = None
    date: Text | None = None
    label: Text | None = None  # the column with each arm's label
    traits: dict[Text, Text] = {}  # a SQL condition on an arm's row, by name


class Experiment(FrontMatter, Design):
    data: Data | None = None
    segments: Annotated[Words, Field(max_length=MAX_SEGMENT_COLUMNS)] = ()
    collection: Collection | None = None
    prior_from: Text | None = None  # the slug of a collection to borrow the archive prior from
    hypothesis: Text | None = None
    owner: Text | None = None
    learned: Text | None = None
    plan: PlanSpec | None = None
    decided: DecidedSpec | None = None

    @model_validator(mode="before")
    @classmethod
    def _standard_from_plan(cls, values: Any) -> Any:
        """A test is judged by the standard that it was sized for."""
        plan = values.get("plan") if isinstance(values, dict) else None
        if not isinstance(plan, dict):
            return values
        return {key: plan[key] for key in STANDARD if key in plan} | values


class Colours(Schema):
    paper: Colour | None = None
    panel: Colour | None = None
    text: Colour | None = None
    muted: Colour | None = None
    control: Colour | None = None
    treatment: Colour | None = None
    difference: Colour | None = None
    better: Colour | None = None
    worse: Colour | None = None
    caution: Colour | None = None


class SiteSettings(Schema):
    title: Text
    author: Text | None = None
    url: SiteUrl | None = None
    description: Text | None = None
    source: Text | None = None
    language: Text = "en"
    private: bool = False
    colors: Colours = Field(default_factory=Colours)
    navigation: dict[Text, Text] | None = None  # label -> a path on the site, or a URL
    per_page: Annotated[int, Field(ge=1)] = 20
    metrics: dict[Text, dict[str, Any]] = {}  # as typed, since a definition may add keys
    guardrails: Words = ()
    defaults: dict[str, Any] = {}  # design keys that every experiment starts from
