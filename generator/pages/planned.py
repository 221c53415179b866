"""The page of a test that has not started, at the address of the report that it will become."""

from markupsafe import Markup
from msgspec.structs import replace

from generator.charts.planned import PlannedPowerChart
from generator.charts.registry import PageCard
from generator.definition.schema import Experiment
from generator.model.planned import PlannedTest
from generator.model.site import Entry
from generator.pages.arm_images import arm_images
from generator.pages.downloads import results_json
from generator.pages.markdown.markup import keeping_signs
from generator.pages.outline import index_above
from generator.pages.page import Page
from generator.pages.source import planned_source
from generator.text import life, planned


def write_planned(
    page: Page, meta: Experiment, test: PlannedTest, prose: Markup, entry: Entry
) -> Entry:
    curve = PlannedPowerChart(test) if test.power_curve else None
    summary = f"{test.label}. {test.verdict.text}"
    page.card(PageCard(test.title, summary, page.theme.site.title, curve))
    values = {"meta": meta, "test": test, "planned": planned, "life": life}
    values["images"] = arm_images(page, meta, test.arms)
    chart = power_chart(page, meta, test, wide=True) if curve else ""
    page.write(
        "report/report.html",
        meta=meta,
        description=summary,
        parent=index_above(meta, "experiment"),
        verdict=keeping_signs(page.render("planned/summary.html", chart=chart, **values)),
        prose=prose,
        contents={},
        sections={"design": keeping_signs(page.render("planned/design.html", **values))},
        json=page.add("results.json", results_json(test)),
        csv="",
    )
    labels = [arm.label for arm in test.arms.values()]
    labels += [metric.label for metric in test.metrics.values()]
    return replace(
        entry,
        summary=test.verdict.text,
        decision="planned",
        verdict=test.label,
        status=test.settings.status,
        data_to=test.waiting.through if test.waiting else None,
        text=" ".join([entry.text, *labels]).strip(),
    )


def power_chart(
    page: Page, meta: Experiment, test: PlannedTest, caption: str = "", wide: bool = False
) -> Markup:
    code = planned_source(meta, test, page.style(wide))
    return page.figure(
        "power-chart", PlannedPowerChart(test), caption=caption, code=code, wide=wide
    )
