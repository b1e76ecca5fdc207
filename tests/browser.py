"""Headless Chromium, driven by its DevTools protocol over a pair of pipes."""

import base64
import json
import os
import subprocess
import threading

FLAGS = [
    *("--headless", "--remote-debugging-pipe", "--disable-gpu", "--hide-scrollbars"),
    # Its sandbox cannot start as root or in a container, and it opens only the tests' own files.
    "--no-sandbox",
    *("--disable-background-networking", "--disable-component-update", "--no-proxy-server"),
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


class Browser:
    """One tab. It is killed after `timeout_seconds`."""

    def __init__(self, profile, timeout_seconds=600):
        # Chromium reads commands from descriptor 3, and answers on 4.
        shell = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh"]
        self._process = subprocess.Popen(
            [*shell, *FLAGS, f"--user-data-dir={profile}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._watchdog = threading.Timer(timeout_seconds, self._process.kill)
        self._buffer, self._events, self._session = b"", [], {}

    def __enter__(self):
        self._watchdog.start()
        target = self.send_command("Target.createTarget", url="about:blank")
        self._session = self.send_command("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Log"):
            self.send_command(f"{domain}.enable")
        return self

    def __exit__(self, *_):
        self._process.communicate()  # Chromium exits when its command pipe closes.
        self._watchdog.cancel()

    def _receive_message(self):
        while b"\0" not in self._buffer:
            chunk = os.read(self._process.stdout.fileno(), 1 << 20)
            assert chunk, "Chromium has ended"
            self._buffer += chunk
        text, self._buffer = self._buffer.split(b"\0", 1)
        self._events.append(json.loads(text))
        return self._events[-1]

    def _get_events(self, method):
        return [event["params"] for event in self._events if event.get("method") == method]

    def send_command(self, method, **params):
        command = {"id": 1, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(command).encode() + b"\0")
        self._process.stdin.flush()
        while "id" not in (response := self._receive_message()):
            pass
        assert "error" not in response, response
        return response["result"]

    def open(self, file, width=1200, scheme="light"):
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.send_command("Emulation.setDeviceMetricsOverride", **size)
        self.send_command(
            "Emulation.setEmulatedMedia",
            features=[{"name": "prefers-color-scheme", "value": scheme}],
        )
        self._events.clear()
        self.send_command("Page.navigate", url=file.as_uri())
        while not self._get_events("Page.loadEventFired"):
            self._receive_message()

    def list_requests(self):
        """Returns the URLs that the page requested, including its own, except data: URLs."""
        urls = [event["request"]["url"] for event in self._get_events("Network.requestWillBeSent")]
        return [address for address in urls if not address.startswith("data:")]

    def list_log_entries(self):
        return [event["entry"]["text"] for event in self._get_events("Log.entryAdded")]

    def evaluate(self, script):
        response = self.send_command(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in response, response
        return response["result"].get("value")

    def get_texts(self, selector):
        return self.evaluate(
            f"[...document.querySelectorAll('{selector}')].map(e => e.textContent)"
        )

    def capture_screenshot(self, selector):
        """A PNG file of the first element that matches."""
        box = self.evaluate(
            f"document.querySelector('{selector}').getBoundingClientRect().toJSON()"
        )
        clip = {key: box[key] for key in ("x", "y", "width", "height")} | {"scale": 1}
        screenshot = self.send_command(
            "Page.captureScreenshot", clip=clip, captureBeyondViewport=True
        )
        return base64.b64decode(screenshot["data"])
