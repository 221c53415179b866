"""The pictures of a test's arms."""

import dataclasses
from collections.abc import Collection

from generator.definition.design import Design
from generator.names import find
from generator.pages.page import Page
from generator.problems import ProblemError, Problems


def arm_images(page: Page, design: Design, arms: Collection[str]) -> dict[str, str]:
    """Publishes each arm's picture, and gives its href by the arm's name."""
    hrefs = {}
    problems = Problems()
    for name, variant in design.variants.items():
        if variant.image and (arm := find(name, arms)):
            try:
                hrefs[arm] = page.attach(variant.image)
            except ProblemError as error:
                key = ("variants", name, "image")
                problems.add(*(dataclasses.replace(each, key=key) for each in error.problems))
    problems.raise_any()
    return hrefs
