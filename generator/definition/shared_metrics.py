"""Metrics and guardrails that site.yaml defines once, put into each definition that uses them."""

from collections.abc import Iterator
from typing import Any

from generator.definition.schema import SiteSettings
from generator.names import find, suggest
from generator.problems import Key, Problem, ProblemError, raise_any

TypedValues = dict[str, Any]  # keys as typed

_OF_ANY_TYPE = ("label", "better", "guardrail")


def guardrail_problems(site: SiteSettings) -> Iterator[Problem]:
    for place, name in enumerate(site.guardrails):
        if not (known := find(name, site.metrics)):
            remedy = suggest(name, site.metrics) if site.metrics else "Define it under `metrics`."
            yield Problem(f"There is no metric '{name}'.", remedy, ("guardrails", place))
        elif not site.metrics[known].get("guardrail"):
            cause = f"The guardrail '{name}' has no limit."
            remedy = "Add the largest relative harm that you tolerate, like `guardrail: 2%`."
            yield Problem(cause, remedy, ("metrics", known))


def with_shared_metrics(values: TypedValues, site: SiteSettings) -> TypedValues:
    """Spells out each named metric, and adds the guardrails that the definition does not list."""
    if "guardrails" in values:
        cause = "`guardrails` belongs at the top level of site.yaml."
        remedy = "For one test, list the metric under `metrics`, with a limit like `guardrail: 2%`."
        raise ProblemError(Problem(cause, remedy, ("guardrails",)))
    required = _site_guardrails(site)
    shared = required | site.metrics
    own = _by_name(values.get("metrics"), shared)
    if not own:
        return values
    metrics = {}
    for name, keys in own.items():
        known = find(name, shared)
        if known is None and keys is None and shared:
            raise ProblemError(_unknown(name, shared, ("metrics", name)))
        metrics[name] = _merged(shared[known], keys) if known else keys
    raise_any(
        Problem(
            f"Every test on this site must clear the guardrail '{name}'.",
            "Give it a limit here, or take it out of site.yaml.",
            ("metrics", name, "guardrail"),
        )
        for name, keys in metrics.items()
        if find(name, required) and isinstance(keys, dict) and not keys.get("guardrail")
    )
    added = {name: keys for name, keys in required.items() if not find(name, metrics)}
    return values | {"metrics": metrics | added} | ({"guardrails": list(added)} if added else {})


def _site_guardrails(site: SiteSettings) -> dict[str, TypedValues]:
    """Those that `guardrails` names, and any among the metrics in `defaults`."""
    found = {name: keys for name, keys in site.metrics.items() if find(name, site.guardrails)}
    for name, keys in _by_name(site.defaults.get("metrics"), site.metrics).items():
        known = find(name, site.metrics)
        keys = _merged(site.metrics[known], keys) if known else keys
        if isinstance(keys, dict) and keys.get("guardrail"):
            found.setdefault(known or name, keys)
    return found


def _by_name(metrics: Any, shared: dict[str, TypedValues]) -> TypedValues:
    """`[bought, {spend: {cap: 99%}}]` as a mapping; empty where the schema should judge it."""
    if isinstance(metrics, str):
        metrics = [name.strip() for name in metrics.split(",")]
    if not isinstance(metrics, list):
        return metrics if isinstance(metrics, dict) else {}
    found: TypedValues = {}
    for place, item in enumerate(metrics):
        if not isinstance(item, dict) and not find(str(item), shared):
            raise ProblemError(_unknown(str(item), shared, ("metrics", place)))
        for name, keys in item.items() if isinstance(item, dict) else [(item, None)]:
            if find(name, found):
                raise ProblemError(Problem(f"'{name}' is listed twice.", "Keep one.", ("metrics",)))
            found[name] = keys
    return found


def _merged(shared: TypedValues, own: Any) -> Any:
    if not isinstance(own, dict):
        return shared if own is None else own
    if not find(str(own.get("type", shared["type"])), [shared["type"]]):
        shared = {key: shared[key] for key in _OF_ANY_TYPE if key in shared}
    return shared | own


def _unknown(name: str, shared: dict[str, TypedValues], key: Key) -> Problem:
    remedy = f"Define it there under `metrics`, or here, like `{name}: {{type: rate}}`."
    remedy = (
        f"{suggest(name, shared)} Otherwise {remedy[0].lower()}{remedy[1:]}" if shared else remedy
    )
    return Problem(f"site.yaml has no metric '{name}'.", remedy, key)
