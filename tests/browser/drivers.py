"""Debian's Firefox and WebKit, started by Selenium. Playwright drives only builds of its own."""

import os
import subprocess
from contextlib import contextmanager

from selenium import webdriver

from tests.projects import program

# Selenium is given each driver's path, so its manager has nothing to fetch or to report.
os.environ |= {"SE_OFFLINE": "true", "SE_AVOID_STATS": "true"}

_FIREFOX_PREFERENCES = {
    # No name is looked up, so nothing leaves the machine; the tests' server has a number.
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "browser.region.update.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    # Spare processes cost more than the tests.
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
    "dom.ipc.keepProcessesAlive.web": 1,
    "browser.newtabpage.enabled": False,
    "ui.useOverlayScrollbars": 1,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
    "browser.download.viewableInternally.enabledTypes": "",
}


@contextmanager
def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    options.preferences.update(_FIREFOX_PREFERENCES, **{"browser.download.dir": str(downloads)})
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        yield driver


@contextmanager
def _display():
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1400x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


@contextmanager
def webkit(downloads):
    path = program("WebKitWebDriver")
    with _display() as display:
        env = os.environ | {
            "DISPLAY": display,
            "HOME": str(downloads),
            "NO_AT_BRIDGE": "1",
            "GSETTINGS_BACKEND": "memory",
            "WEBKIT_DISABLE_COMPOSITING_MODE": "1",  # emulating a GPU costs more than the tests
        }
        with webdriver.WebKitGTK(service=webdriver.WebKitGTKService(path, env=env)) as driver:
            yield driver
