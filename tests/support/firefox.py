"""Drives headless Firefox by its Marionette protocol, since Debian has no geckodriver."""
import json
import os
import shutil
import socket
import subprocess
import time

from support.browser import Page

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "fission.autostart": False,
               "dom.ipc.processPrelaunch.enabled": False}


class Firefox(Page):
    """One Firefox, offline, with its profile in `folder`."""

    def __init__(self, folder):
        (folder / "user.js").write_text("".join(
            f"user_pref({json.dumps(name)}, {json.dumps(value)});\n"
            for name, value in PREFERENCES.items()))
        self.port_file = folder / "MarionetteActivePort"
        self.process = subprocess.Popen(
            [FIREFOX, "--headless", "--marionette", "--offline", "--no-remote",
             "--profile", folder],
            env=os.environ | {"HOME": str(folder)},
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def connect(self):
        """Raises OSError if this Firefox cannot be driven."""
        deadline = time.monotonic() + 120
        while not (self.port_file.exists() and self.port_file.read_text().strip()):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise OSError("it opened no Marionette port")
            time.sleep(0.05)
        address = ("127.0.0.1", int(self.port_file.read_text()))
        with socket.create_connection(address, timeout=120) as connection:
            self.stream = connection.makefile("rwb")
        self.receive()
        self.call("NewSession")
        self.call("SetWindowRect", width=1280, height=900)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()

    def receive(self):
        size = b""
        while (byte := self.stream.read(1)) != b":":
            if not byte:
                raise OSError("it closed the connection")
            size += byte
        return json.loads(self.stream.read(int(size)))

    def call(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error["message"]
        return result

    def open(self, url):
        self.call("Navigate", url=url)
        return self

    def evaluate(self, expression, *arguments):
        return self.call("ExecuteScript", script=f"return {expression}", args=arguments)["value"]

    def click(self, selector, text=None):
        element = self.find(selector, text)
        self.evaluate("arguments[0].scrollIntoView({block: 'center'})", element)
        self.call("ElementClick", id=next(iter(element.values())))

    def type(self, selector, text):
        self.call("ElementSendKeys", id=next(iter(self.find(selector).values())), text=text)
