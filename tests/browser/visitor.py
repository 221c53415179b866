"""What a reader does with a page, through Selenium."""

from selenium.common.exceptions import WebDriverException
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

PHONE, DESK = 375, 1280
SAVED = {".csv", ".json", ".png", ".svg"}  # a download has another ending until it is whole
# WebKit's driver has no console, so the tests' base.html notes what fails.
NOTING_FAULTS = """{% extends "liftlog/base.html" %}{% block resources %}<script>
window.faults = [];
addEventListener("error", (e) => faults.push(e.message ?? e.target.outerHTML.slice(0, 200)), true);
addEventListener("unhandledrejection", (e) => faults.push(String(e.reason)));
</script>{{ super() }}{% endblock %}"""


class Visitor:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads
        self.run = driver.execute_script
        driver.set_window_size(DESK, 1000)

    def until(self, condition):
        wait = WebDriverWait(self.driver, 30, 0.1, [WebDriverException])
        return wait.until(lambda _: condition())

    def open(self, address, width=DESK):
        """Neither browser's window can be as narrow as a phone, so a frame stands in for one."""
        self.driver.get("about:blank")
        self.driver.get(address)
        self.wait_for_page()
        if width != DESK:
            frame = self.run(
                """const frame = document.createElement("iframe");
                frame.style = "position: fixed; inset: 0; border: 0; height: 100%";
                frame.width = arguments[1];
                frame.src = arguments[0].replace(/(#|$)/, "?$1");
                document.body.replaceChildren(frame);
                return frame""",
                address,
                width,
            )
            self.driver.switch_to.frame(frame)
            self.wait_for_page()
        assert self.run("return innerWidth") == width

    def wait_for_page(self):
        loaded = "document.readyState == 'complete' && document.fonts.status == 'loaded'"
        self.until(
            lambda: self.run(f"return window.faults && document.body.offsetWidth && {loaded}")
        )

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.run(script, selector) or []  # None, if the page went away meanwhile

    def click(self, selector):
        element = self.find(selector)
        self.run("arguments[0].scrollIntoView({block: 'center', behavior: 'instant'})", element)
        element.click()

    def download(self, selector):
        """The name and the content of the file that a click saves."""

        def finished():
            files = [file for file in self.downloads.iterdir() if file.is_file()]
            return (
                len(files) == 1
                and files[0].suffix in SAVED
                and files[0].stat().st_size
                and files[0]
            )

        self.click(selector)
        file = self.until(finished)
        content = file.read_bytes()
        file.unlink()
        return file.name, content

    def copy(self, selector):
        """What a click puts on the clipboard, found by pasting it."""
        self.click(selector)
        self.until(lambda: self.find(selector).text == "Copied")
        box = self.run("return document.body.appendChild(document.createElement('textarea'))")
        box.send_keys(Keys.CONTROL, "v")
        text = self.until(lambda: box.get_property("value"))
        self.run("arguments[0].remove()", box)
        return text
