"""The manual, held to the product."""

import re
import shlex
import shutil

import pytest

from generator.cli import liftlog
from generator.definition import design, life, schema
from generator.model import limits
from tests.projects import REPOSITORY
from tests.publish.remotes import Remote

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
MODELS = {
    "Settings": schema.SiteSettings,
    "Colours": schema.Colours,
    "Any page": schema.FrontMatter,
    "An experiment": schema.Experiment,
    "A phase": design.Phase,
    "An arm": design.ArmSpec,
    "A spread": design.TypedMean,
    "A metric": design.Metric,
    "A prior": design.Prior,
    "Audience": design.Audience,
    "Decision": design.DecisionRule,
    "A plan": life.PlanSpec,
    "Decided": life.DecidedSpec,
    "Data": schema.Data,
    "An event log": schema.EventLog,
    "An arm's file": schema.ArmSource,
    "Collection": schema.Collection,
}


def read(name):
    return (REPOSITORY / name).read_text(encoding="utf-8")


def section(name, heading):
    return read(name).partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", read(name), re.DOTALL)


@pytest.mark.parametrize("heading", MODELS)
def test_the_reference_lists_exactly_the_schemas_keys(heading):
    first_cells = re.findall(r"^\| (`.*?) \|", section("docs/definitions.md", heading), re.M)
    keys = {field.alias or key for key, field in MODELS[heading].model_fields.items()}
    if heading == "An experiment":
        keys -= {*schema.FrontMatter.model_fields, "guardrails"}  # which site.yaml fills in
    assert set(re.findall(r"`(\w+)`", " ".join(first_cells))) == keys


@pytest.mark.parametrize("name", [name for name in liftlog.list_commands(None) if name != "plan"])
def test_the_table_of_commands_has_every_option(name):
    (usage,) = re.findall(rf"^\| `{name}\b(.*?)`", section("docs/publishing.md", "Commands"), re.M)
    options = {option for each in liftlog.get_command(None, name).params for option in each.opts}
    assert set(re.findall(r"--[\w-]+", usage)) == {o for o in options if o.startswith("--")}


def test_the_stated_limits_are_the_real_ones():
    stated = re.findall(r"\| ([\d,]+) \|", section("docs/safety.md", "Limits"))
    real = [value for name, value in vars(limits).items() if name.startswith("MAX_")]
    real.remove(limits.MAX_LOOKS)  # thins, and refuses nothing
    assert [int(limit.replace(",", "")) for limit in stated] == real


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(`+).*?\1", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for path, fragment in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if fragment:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            anchors = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
            assert fragment in anchors


def test_the_tutorial_works_as_written(project, tmp_path):
    shutil.rmtree(project.root / "content")
    remote = Remote(tmp_path)
    steps = [
        r"Save this as `([^`]*)`:\n\n```\w+\n(.*?)```",
        r"In `([^`]*)`, replace `([^`]*)` with:\n\n```yaml\n(.*?)\n```",
        r"```sh\n(.*?)```(?:\n\nIt prints `([^`]*)`)?",
    ]
    found = re.findall("|".join(steps), read("docs/tutorial.md"), re.DOTALL)
    for file, text, edited, old, new, commands, printed in found:
        if file:
            project.write(file, text)
        if edited:
            before = (project.root / edited).read_text(encoding="utf-8")
            assert old in before
            project.write(edited, before.replace(old, new))
        for command in re.sub(r"https://\S+", str(remote.bare), commands).splitlines():
            result = project.invoke(*shlex.split(command)[1:])
            assert result.exit_code == 0, result.output
            assert printed in " ".join(result.output.split())
    assert "Analysed as planned" in (project.root / "banner.html").read_text(encoding="utf-8")
    assert "experiments/pricing/index.html" in remote.files()
    assert "+23%" in (project.root / "banner.html").read_text(encoding="utf-8")


def test_the_example_definitions_build(project):
    project.write("content/experiments/a.md", blocks("README.md", "markdown")[0])
    project.write("content/experiments/b.md", f"---\n{blocks('docs/definitions.md', 'yaml')[0]}---")
    # z is 2.8 in the first and 2.2 in the second.
    assert [page.decision for page in project.build().pages] == ["ship", "ship"]


def test_the_python_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(blocks("docs/python.md", "python")[0], {})
    assert (tmp_path / "posteriors.png").read_bytes().startswith(b"\x89PNG")
