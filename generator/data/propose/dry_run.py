"""Reads the data as a build would, so that a build's questions are met now and not later."""

import datetime
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from generator.data.propose.choices import Ask, Candidate, KeyAnswer, KeyQuestion, choose, ranked
from generator.data.propose.model import Proposal
from generator.data.propose.profiles import Profile
from generator.data.propose.units import NONE
from generator.data.propose.writing import as_values
from generator.data.read.files import MAIN_TABLE, Frames, log_table
from generator.data.summarise import summarise, summarise_collection
from generator.definition.schema import Experiment
from generator.definition.validation import validate
from generator.problems import Problem, ProblemError

_YEAR = datetime.date.today().year
# The keys with which a remedy settles a doubt, and what each value says. The likelier is first.
_DATA_KEYS = {
    "cumulative": {"false": "each row counts other units", "true": "the rows are running totals"},
    "duplicates": {
        "keep": "every row counts",
        "drop": "identical rows count once",
        "largest": "of totals that nothing tells apart, the largest counts",
    },
    "date_format": {"DD/MM/YYYY": "the day is first", "MM/DD/YYYY": "the month is first"},
    "decimal": {".": "1,200.5", ",": "1.200,5"},
    "hidden_rows": {"exclude": "use the rows that show", "include": "use every row"},
    "year": {str(year): "the year of the first date" for year in range(_YEAR, _YEAR - 6, -1)},
}
_METRIC_KEYS = {
    "blank": {"missing": "leave those units out", "zero": "count them, as a zero or a no"},
    "per_unit": {"mean": "it is the unit's one value", "sum": "each row's is separate"},
    "percent": {"true": "0.5 is 0.5%", "false": "0.5 is 50%"},
}


def settle(proposal: Proposal, folder: Path, frames: Mapping[str, object], ask: Ask | None) -> None:
    """Answers or asks what a build would ask, and notes any problem that is left."""
    while problems := _problems(proposal, folder, frames):
        # A list, since one pass over the data should settle all that it can.
        if not any([_settled(problem, proposal, ask) for problem in problems]):  # noqa: C419
            break
    proposal.problems = problems


def settle_later_days(proposal: Proposal, columns: Sequence[Profile], ask: Ask) -> None:
    """Asks now what a first day's totals cannot show, and the second day's build might stop at."""
    answers = proposal.answers
    if not (date := answers.get(("data", "date"))) or ("data", "size") not in answers:
        return
    if all(len(column.counts) == 1 for column in columns if column.name == date.value):
        cause = Problem("Each later date's rows may stand alone, or include the earlier ones.", "")
        question = _question(cause, "cumulative", _DATA_KEYS["cumulative"])
        answers.setdefault(("data", "cumulative"), choose(question, ask, sure=False))


def _problems(proposal: Proposal, folder: Path, frames: Mapping[str, object]) -> Sequence[Problem]:
    try:
        experiment = validate(Experiment, as_values(proposal))
        assert experiment.data
        paths = {log_table(name): log.path for name, log in experiment.data.events.items()}
        paths[MAIN_TABLE] = experiment.data.path
        held = Frames({key: frames[path] for key, path in paths.items() if path and path in frames})
        (summarise_collection if experiment.collection else summarise)(experiment, folder, held)
    except ProblemError as error:
        return error.problems
    return ()


def _settled(problem: Problem, proposal: Proposal, ask: Ask | None) -> bool:
    """Whether the proposal could be changed to meet a problem."""
    metric = next((m for m in proposal.metrics if problem.key[:2] == ("metrics", m.name)), None)
    if metric and not metric.used:
        return False
    offered = re.findall(r"`(?:data\.)?(\w+)", problem.remedy)
    offered += re.findall(r"`data\.events\.\w+\.(date_format|decimal)", problem.remedy)  # inherited
    if metric and "blank" in offered and "blank" not in metric.keys and metric.blank:
        metric.keys["blank"] = metric.blank
        return True
    if metric and metric is not proposal.metrics[0] and not metric.asked_for:
        metric.used, metric.why = False, f"{problem.cause} {problem.remedy}"
        return True
    if "unit_id" in offered and proposal.likely.pop("unit_id", "") == NONE:
        proposal.answers["data", "unit_id"] = KeyAnswer(NONE, "each row is a unit of its own")
        return True
    about_date = problem.key == ("data", "date") or {"year", "date_format"} & set(offered)
    if about_date and _drop_date(proposal, problem, ask, offered):
        return True
    for key in offered:
        if key in _DATA_KEYS and ("data", key) not in proposal.answers:
            question = _question(problem, key, _DATA_KEYS[key], proposal.likely.get(key))
            proposal.answers["data", key] = choose(question, ask, sure=False)
            return True
        if metric and key in _METRIC_KEYS and key not in metric.keys:
            # Leaving out a row of totals takes all of its units with it.
            likely = "zero" if ("data", "size") in proposal.answers else None
            answer = choose(_question(problem, key, _METRIC_KEYS[key], likely), ask, sure=False)
            metric.keys[key], metric.open = answer.value, metric.open or answer.open
            return True
    grouped = re.search(r"`data\.(cluster|unit_id): (.+?)`", problem.remedy)
    if grouped and ("data", grouped[1]) not in proposal.answers:
        meanings = {grouped[2]: "it was what was assigned", NONE: "it had no part in assignment"}
        question = _question(problem, grouped[1], meanings)
        proposal.answers["data", grouped[1]] = choose(question, ask, sure=False)
        return True
    codes = re.search(r"`missing: \[(.+?)\]`", problem.remedy)
    if metric and codes and "missing" not in metric.keys:
        meanings = {codes[1]: "it stands for no answer", NONE: "it is a real value"}
        answer = choose(_question(problem, "missing", meanings), ask, sure=False)
        metric.keys["missing"] = codes[1].split(", ") if answer.value == codes[1] else []
        metric.open = metric.open or answer.open
        return True
    return False


def _drop_date(proposal: Proposal, problem: Problem, ask: Ask | None, offered: list[str]) -> bool:
    """A test can do without dates that cannot be read, where nobody can say how to read them."""
    can_ask = ask and _DATA_KEYS.keys() & offered
    is_needed = "cumulative" in offered or "events" in proposal.source
    if can_ask or is_needed or ("data", "date") not in proposal.answers:
        return False
    date = proposal.answers.pop(("data", "date"))
    proposal.offered["data", "date"] = KeyAnswer(date.value, f"{problem.cause} {problem.remedy}")
    return True


def _question(
    problem: Problem, key: str, meanings: dict[str, str], likely: str | None = None
) -> KeyQuestion:
    candidates = ranked(Candidate(value, value == likely, [meanings[value]]) for value in meanings)
    return KeyQuestion(f"{problem.cause} What should `{key}` be?", candidates)
