"""What the team did, in words."""

from generator.text.verdict import control, name
from generator.text.view import ResultView


def decided_label(view: ResultView, arm: str) -> str:
    return "Not launched" if arm == view.result.control else "Launched"


def decided_text(view: ResultView, arm: str, evidence: str) -> str:
    kept = arm == view.result.control
    did = f"The team kept {control(view)}" if kept else f"The team launched {name(view, arm)}"
    if evidence == "agrees":
        return f"{did}."
    if evidence == "unclear":
        return f"{did}, without clear evidence from this test."
    favoured = view.verdict.variant
    if view.verdict.decision == "ship" and favoured:
        return f"{did}, against the evidence, which favoured {name(view, favoured)}."
    return f"{did}, against the evidence."
