"""axe-core, as it comes with axe-playwright-python."""

from axe_playwright_python.sync_playwright import Axe

# Only violations come back: describing every node that passes is most of a run's time.
_RUN = """axe.run({
    runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"], resultTypes: ["violations"]
}).then((found) => found.violations.map((each) => [each.id, each.nodes[0].html.slice(0, 200)]))"""


def violations(page):
    """Of WCAG AA: each rule's name, with the first element that breaks it."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    return page.evaluate(_RUN)
