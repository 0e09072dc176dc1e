"""Drives a report in headless Chromium, and serves one as Jenkins would."""
import contextlib
import functools
import http.server
import json
import os
import shutil
import threading

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
CHROMEDRIVER = shutil.which("chromedriver")
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--disable-dev-shm-usage"]
JENKINS_POLICY = "sandbox allow-same-origin; default-src 'none'; img-src 'self'; style-src 'self';"
WIDE, LAPTOP, PHONE = (1440, 900), (1280, 800), (390, 844)


class Page:
    """What can be read of a page in any browser, which supplies evaluate()."""

    def find(self, selector, text=None):
        """The first visible match; with `text`, the first whose text starts so."""
        element = self.evaluate(
            """[...document.querySelectorAll(arguments[0])].find((each) =>
                 each.checkVisibility() && (each.innerText ?? "").startsWith(arguments[1]))""",
            selector, text or "")
        assert element, f"nothing visible matches {selector} {text or ''}"
        return element

    def texts(self, selector):
        """Of the visible matches, with blanks collapsed."""
        texts = self.evaluate("""[...document.querySelectorAll(arguments[0])]
            .filter((each) => each.checkVisibility()).map((each) => each.innerText)""", selector)
        return [" ".join(text.split()) for text in texts]

    def rows(self, selector):
        """The cells' texts, for each visible body row of the tables under `selector`."""
        return self.evaluate("""[...document.querySelectorAll(arguments[0] + " tbody tr")]
            .filter((row) => row.checkVisibility())
            .map((row) => [...row.cells].map((cell) => cell.innerText.trim()))""", selector)

    def terms(self, selector):
        """A definition list as a dict."""
        return dict(zip(self.texts(f"{selector} dt"), self.texts(f"{selector} dt + dd")))

    def wait_for(self, condition):
        WebDriverWait(None, 30, poll_frequency=0.02).until(lambda _: condition())

    @property
    def url(self):
        return self.evaluate("location.href")

    def travel(self, steps):
        """Back for -1, Forward for 1."""
        before = self.url
        self.evaluate(f"history.go({steps})")
        self.wait_for(lambda: self.url != before)


class Browser(Page):
    """One Chromium. Elements are named by CSS selectors."""

    def __init__(self):
        self.opened = set()
        options = webdriver.ChromeOptions()
        options.binary_location = CHROMIUM
        for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        options.add_experimental_option("perfLoggingPrefs", {"enablePage": False})
        self.driver = webdriver.Chrome(service=Service(CHROMEDRIVER), options=options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.quit()

    def open(self, url, **how):
        """Loads the page afresh, even if only its fragment is new."""
        self.opened.add(url.split("#")[0])
        self.driver.get("about:blank")
        self.emulate(**how)
        self.driver.get(url)
        return self

    def emulate(self, size=WIDE, scheme="light", media="screen"):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "media": media, "features": [{"name": "prefers-color-scheme", "value": scheme}]})
        return self

    def console(self):
        """Messages since the last call, uncaught errors and blocked content included."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self):
        """URLs asked for since the last call, other than the pages that were opened."""
        events = [json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance")]
        urls = [event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"]
        return [url for url in urls
                if url not in self.opened and not url.startswith(("data:", "about:"))]

    def evaluate(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def count(self, selector):
        """Visible or not."""
        return len(self.driver.find_elements(By.CSS_SELECTOR, selector))

    def style(self, selector, name):
        return self.evaluate("getComputedStyle(arguments[0])[arguments[1]]",
                             self.find(selector), name)

    def click(self, selector, text=None):
        element = self.find(selector, text)
        self.evaluate("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def choose(self, selector, option):
        Select(self.find(selector)).select_by_visible_text(option)

    def type(self, selector, text):
        self.find(selector).send_keys(text)

    def hover(self, selector, right=0):
        """`right` is in pixels from the element's middle."""
        element = self.find(selector)
        self.evaluate("arguments[0].scrollIntoView({block: 'center'})", element)
        ActionChains(self.driver, 0).move_to_element_with_offset(element, right, 0).perform()

    def box(self, selector):
        return self.evaluate("arguments[0].getBoundingClientRect().toJSON()", self.find(selector))

    def press(self, *keys):
        """Sends keys to whatever has the focus."""
        ActionChains(self.driver).send_keys(*keys).perform()


class JenkinsHandler(http.server.SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Content-Security-Policy", JENKINS_POLICY)
        super().end_headers()

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def jenkins(folder):
    """Serves the folder on loopback under Jenkins' policy for artifacts, and yields its URL."""
    handler = functools.partial(JenkinsHandler, directory=str(folder))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
