"""The arms as the definition names them: which is the control, and what each is called."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from generator.analysis.estimators import build_model
from generator.definition.design import ArmSpec, Design
from generator.model.results import ArmInfo
from generator.model.summaries import Arms
from generator.names import find, fold, listed, suggest
from generator.problems import Problem, ProblemError, raise_any
from generator.text.labels import abbreviated

_LONGEST_LABEL = 40
_BARE = re.compile(r"[A-Za-z]\d*|A[A-X]|[-+]?[\d.]+")  # "B", "v2", "0": not yet a name


def require_two_arms(arms: Arms) -> None:
    if len(arms) < 2:
        found = f"only one arm, {listed(arms)}" if arms else "no arms"
        remedy = "A test needs a control and at least one variant. Check the data and its filters."
        raise ProblemError(Problem(f"The experiment has {found}.", remedy, ("variants",)))


def find_control(design: Design, arms: Arms) -> str:
    if design.baseline == "first":
        return next(iter(arms))
    if design.baseline == "lowest":
        name, metric = design.primary, design.primary_metric
        estimates = build_model(name, metric, arms, design.uncontrolled).estimates
        sign = 1 if metric.better == "higher" else -1
        # A tie goes by name, so that the order of the rows cannot matter.
        return min(estimates or arms, key=lambda arm: (sign * estimates.get(arm, 0), arm))
    if (control := find(design.control_name, arms)) is not None:
        return control
    if design.control:
        cause = f"The control '{design.control}' is not one of the arms: {listed(arms)}."
        raise ProblemError(Problem(cause, suggest(design.control, arms), ("control",)))
    remedy = "Name one with `control:`. If the test had none, write `baseline: first`."
    cause = f"No arm is marked as the control. The arms are {listed(arms)}."
    raise ProblemError(Problem(cause, remedy, ("control",)))


def match_variants(design: Design, arms: Arms) -> dict[str, ArmSpec]:
    """The definition's variants, under the data's spelling of each name."""
    found = {name: find(name, arms) for name in design.variants}
    raise_any(
        Problem(f"The data has no arm '{name}'.", suggest(name, arms), ("variants", name))
        for name, arm in found.items()
        if arm is None
    )
    return {arm: design.variants[name] for name, arm in found.items() if arm is not None}


def describe_arms(design: Design, arms: Arms) -> dict[str, ArmInfo]:
    variants = match_variants(design, arms)
    chosen = {name: variant.label for name, variant in variants.items() if variant.label}
    from_data = {name: arm.label for name, arm in arms.items() if arm.label and name not in chosen}
    wanted = {name: " ".join((from_data | chosen).get(name, name).split()) for name in arms}
    # Headlines are all replaced or all kept, so that the arms are named in one style.
    headlines = [wanted[name] for name in from_data]
    unwieldy = any(len(text) > _LONGEST_LABEL for text in headlines) or _repeats(headlines)
    replaced = {name for name in arms if len(wanted[name]) > _LONGEST_LABEL}
    replaced |= set(from_data) if unwieldy else set()
    texts = {name: name if name in replaced else wanted[name] for name in arms}
    labels = _distinct({name: _short(text, texts.values()) for name, text in texts.items()})
    described = {}
    for name, arm in arms.items():
        whole = wanted[name] if name in replaced else None
        note = variants[name].description if name in variants else None
        description = " — ".join(filter(None, (whole, note))) or None
        described[name] = ArmInfo(labels[name], arm.size, description)
    return described


def _short(text: str, others: Iterable[str]) -> str:
    if _BARE.fullmatch(text):
        return f"Variant {text}"
    return abbreviated(text, others, lambda shorter: len(shorter) <= _LONGEST_LABEL)


def _repeats(labels: Sequence[str]) -> set[str]:
    return {label for label, times in Counter(map(fold, labels)).items() if times > 1}


def _distinct(labels: dict[str, str]) -> dict[str, str]:
    while repeated := _repeats(list(labels.values())):
        labels = {
            name: f"{label} ({place})" if fold(label) in repeated else label
            for place, (name, label) in enumerate(labels.items(), start=1)
        }
    return labels
