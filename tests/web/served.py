"""The real `hardwon ui`, as a process of its own, and the real browser."""

import http.client
import json
import shutil
import signal
import subprocess
from contextlib import closing, contextmanager
from dataclasses import dataclass
from urllib.parse import urlencode

from tests.project import BIN

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    text: str


class Dashboard:
    def __init__(self, process):
        self.process = process
        self.printed = json.loads(process.stdout.readline())
        self.url, self.port, self.token = (self.printed[name] for name in ("url", "port", "token"))
        self.origin = f"http://127.0.0.1:{self.port}"

    def request(self, method, path, form=None, **headers):
        """With the cookie, and for a POST our own origin. A header that is None is left out."""
        usual = {"Cookie": f"hardwon-{self.port}={self.token}"}
        if method == "POST":
            usual |= {"Origin": self.origin, "Content-Type": "application/x-www-form-urlencoded"}
        given = usual | {name.replace("_", "-"): value for name, value in headers.items()}
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            body = urlencode(form) if form else None
            connection.request(method, path, body, {name: value for name, value in given.items() if value is not None})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read().decode())

    def get(self, path, **headers):
        return self.request("GET", path, **headers)

    def post(self, path, **form):
        """Follows the redirect, as a browser would."""
        reply = self.request("POST", path, form)
        return self.get(reply.headers["Location"]) if reply.status == 303 else reply


@contextmanager
def served(root, *options):
    command = [BIN / "hardwon", "ui", "--no-open", "--json", *options]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Dashboard(process)
        finally:
            process.send_signal(signal.SIGTERM)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)


def click(scope, name):
    """Presses a button within a page or a part of one, and waits for the page that it leads to."""
    with getattr(scope, "page", scope).expect_navigation():
        scope.get_by_role("button", name=name, exact=True).click()


def box(scope, label):
    return scope.get_by_label(label, exact=True)
