"""Chromium and Firefox with a real mouse and finger, through their own remote protocols."""

import json
import os
import socket
import subprocess
import time

import pytest

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


class Browser:
    def wait_for(self, condition):
        deadline = time.monotonic() + 20
        while not (value := self.read(condition)):
            assert time.monotonic() < deadline, f"never true: {condition}"
            time.sleep(0.05)
        return value

    def texts(self, query):
        return self.read(f"[...document.querySelectorAll({json.dumps(query)})].map(node => node.textContent)")


class Chromium(Browser):
    def __init__(self, program, profile):
        flags = "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update"
        flags += " --disable-sync --disable-quic --remote-debugging-pipe --window-size=1280,900"
        flags += " --no-sandbox" * (os.geteuid() == 0)
        # It reads commands from descriptor 3, and answers on 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null', "sh", program, f"--user-data-dir={profile}"]
        self.process = subprocess.Popen(
            command + flags.split(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self.session = {}
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)

    def send(self, method, **params):
        self.process.stdin.write(json.dumps({"id": 1, "method": method, "params": params} | self.session).encode())
        self.process.stdin.write(b"\0")
        self.process.stdin.flush()
        while True:
            answer = json.loads(b"".join(iter(lambda: self.process.stdout.read(1) or b"\0", b"\0")))
            if "id" in answer:
                assert "error" not in answer, answer
                return answer["result"]

    def open(self, path):
        self.send("Page.navigate", url=path.as_uri())

    def read(self, expression):
        answer = self.send("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def press(self, x, y, pointer, times=1):
        start = time.time()
        for k in range(times):
            time.sleep(max(0, start + 0.15 * k - time.time()))
            when = {"timestamp": start + 0.15 * k}
            if pointer == "touch":
                self.send("Input.dispatchTouchEvent", type="touchStart", touchPoints=[{"x": x, "y": y}], **when)
                self.send("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[], **when)
            else:
                for kind in ("mousePressed", "mouseReleased"):
                    self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=k + 1, **when)

    def close(self):
        self.process.terminate()
        self.process.communicate()


class Firefox(Browser):
    def __init__(self, program, profile):
        (profile / "user.js").write_text('user_pref("marionette.port", 0); user_pref("network.dns.disabled", true);')
        command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
        self.process = subprocess.Popen(command, env=os.environ | {"HOME": str(profile)}, **QUIET)
        port, deadline = profile / "MarionetteActivePort", time.monotonic() + 90
        while not (port.exists() and port.read_text()):
            if time.monotonic() > deadline:
                self.process.terminate()
                pytest.fail("Firefox did not start")
            time.sleep(0.1)
        self.socket = socket.create_connection(("127.0.0.1", int(port.read_text())), 90)
        self.answers = self.socket.makefile("rb")
        self.receive()
        self.send("NewSession")

    def receive(self):
        return json.loads(self.answers.read(int(b"".join(iter(lambda: self.answers.read(1) or b":", b":")))))

    def send(self, method, **params):
        message = json.dumps([0, 1, f"WebDriver:{method}", params]).encode()
        self.socket.sendall(b"%d:%s" % (len(message), message))
        _, _, error, result = self.receive()
        assert not error, error
        return result

    def open(self, path):
        self.send("Navigate", url=path.as_uri())

    def read(self, expression):
        return self.send("ExecuteScript", script="return window.eval(arguments[0])", args=[expression])["value"]

    def press(self, x, y, pointer, times=1):
        once = [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        actions = [{"type": "pointerMove", "x": round(x), "y": round(y)}, *once]
        actions += [{"type": "pause", "duration": 150}, *once] * (times - 1)
        source = {"type": "pointer", "id": pointer, "parameters": {"pointerType": pointer}, "actions": actions}
        self.send("PerformActions", actions=[source])

    def close(self):
        self.answers.close()
        self.socket.close()
        self.process.terminate()
        self.process.wait()


@pytest.fixture(scope="module", params=["chromium", "firefox-esr"])
def browser(request, needs, tmp_path_factory):
    kind = Chromium if request.param == "chromium" else Firefox
    started = kind(needs(request.param), tmp_path_factory.mktemp("profile"))
    yield started
    started.close()
