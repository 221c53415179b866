"""What changed since a plan was locked, in words that name no query, path or column."""

from collections.abc import Callable, Mapping
from typing import Any

from generator.text import numbers
from generator.text.labels import quoted

# Only these settings have their values shown. Any other may hold a query, a path or a column.
_SHOWN: dict[str, tuple[str, Callable[[Any], str]]] = {
    "alpha": ("significance level", numbers.percent),
    "alternative": ("test", str),
    "correction": ("correction for several arms", str.capitalize),
    "control": ("control", quoted),
    "baseline": ("baseline", "the {} arm".format),
    "planned_size": ("planned size", numbers.count),
    "arms": ("set of arms", lambda arms: numbers.joined(map(quoted, arms))),
    "rule": ("deciding rule", lambda rule: rule.replace("-", " ")),
    "threshold": ("rule’s threshold", numbers.exact),
    "type": ("type", str),
    "better": ("better direction", str),
    "min_effect": ("smallest change worth having", numbers.percent),
    "guardrail": ("guardrail", numbers.percent),
    "margin": ("margin", numbers.percent),
    "cap": ("cap", lambda level: f"the {numbers.percent(level)} quantile"),
    "q": ("quantile", numbers.percent),
}
_NAMED = {
    "where": "filter on the data",
    "keep": "filter on the data",
    "query": "query that selects the data",
    "allocation": "planned split",
    "segments": "set of segments",
    "covariate": "adjustment for earlier behaviour",
    "lookback": "adjustment for earlier behaviour",
    "within": "window",
    "after": "window",
    "through": "last date that counts",
    "prior": "prior",
    "phases": "schedule of splits",
    "strata": "stratification",
    "cluster": "unit of randomisation",
}


def change_text(key: tuple[str, ...], was: Any, now: Any, labels: Mapping[str, str]) -> str:
    """One sentence. `labels` has each metric's label, by its name in `key`."""
    match key:
        case ("metrics",):
            return f"The deciding metric was {labels[was]}, and is now {labels[now]}."
        case ("metrics", name):
            kind = "guardrail on" if (was or now).get("guardrail") else "metric"
            return f"The {kind} {labels[name]} was {'added' if now else 'removed'}."
        case ("waive", check):
            return f"The {check.replace('_', ' ')} check is {'now' if now else 'no longer'} waived."
    setting, about = key[-1], f" for {labels[key[1]]}" if key[0] == "metrics" else ""
    if setting in _SHOWN and key[0] != "data":
        name, shown = _SHOWN[setting]
        before, after = ("not set" if each is None else shown(each) for each in (was, now))
        return f"The {name}{about} was {before}, and is now {after}."
    if setting in _NAMED:
        did = "added" if not was else "removed" if not now else "changed"
        did = "changed" if setting == "allocation" else did  # unset, it is an equal split
        return f"The {_NAMED[setting]}{about} was {did}."
    if key[0] == "data":
        return "The data’s source, or how it is read, was changed."
    if about:
        return f"The way of measuring {labels[key[1]]} was changed."
    return f"The setting “{setting}” was changed."
