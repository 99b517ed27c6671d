"""Drives the real window on a display of its own, with real clicks and keys."""
import json
import os
import struct
import subprocess
import time

import numpy as np

import harness

PATIENCE_SECONDS = float(os.environ.get("TEXSCOPE_TEST_PATIENCE", 120))


class WindowCase(harness.Case):
    def setUp(self):
        super().setUp()
        self.environment["DISPLAY"] = harness.start_display(self.addCleanup, "-fbdir", self.folder)
        if harness.DEVICE != "cpu":
            self.environment["__GLX_VENDOR_LIBRARY_NAME"] = "nvidia"
        self.program = None
        self.addCleanup(self.close)

    def open(self, *words, command=()):
        self.start(*words, command=command)
        self.until(lambda state: "steps" in state)
        self.move(640, 20)

    def start(self, *words, command=()):
        (self.folder / "state.json").unlink(missing_ok=True)
        device = [] if "--device" in words else ["--device", harness.DEVICE]
        self.program = subprocess.Popen([harness.PROGRAM, *command, *device, "--window-size", "1280x720", "--state-file", "state.json", *map(str, words)],
                                        cwd=self.folder, env=self.environment, stderr=subprocess.DEVNULL)

    def close(self):
        if self.program is not None:
            self.program.terminate()
            self.program.wait(PATIENCE_SECONDS)
            self.program = None

    @property
    def state(self):
        try:
            return json.loads((self.folder / "state.json").read_text())
        except FileNotFoundError:
            return dict(settled=False, frame=0)

    def until(self, holds=lambda state: True, settled=True):
        """The first state for which `holds` is true."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            state = self.state
            if (state["settled"] or not settled) and holds(state):
                return state
            self.assertIsNone(self.program.poll(), "the window is gone")
            if time.monotonic() > deadline:
                self.fail("never happened: " + json.dumps({key: value for key, value in state.items() if key != "items"}))
            time.sleep(0.01)

    def xdotool(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self.environment, check=True)

    def send(self, *words):
        """Returns once the window has taken the input in and has nothing more to do about it."""
        self.xdotool(*words)
        sent = time.monotonic()
        # The state is also written now and then without input, so this needs no event to end.
        return self.until(lambda state: state["input_time"] > sent)

    def move(self, x, y):
        return self.send("mousemove", int(x), int(y))

    def centre(self, name):
        left, top, right, bottom = self.until(lambda state: name in state["items"])["items"][name]
        return (left + right) / 2, (top + bottom) / 2

    def click_at(self, x, y, button=1):
        self.move(x, y)
        self.send("mousedown", button)
        return self.send("mouseup", button)

    def click(self, *names):
        for name in names:
            # A control that has just appeared can shift while its panel finds its size, so aim again.
            # One that opens on hover is no longer listed by then.
            aim = self.centre(name)
            self.click_at(*(self.centre(name) if name in self.move(*aim)["items"] else aim))
        return self.until()

    def key(self, *keys):
        for key in keys:
            # As a hand does: a frame that saw the key go down and Ctrl come up would miss the chord.
            modifiers, _, last = key.rpartition("+")
            for words in [("keydown", modifiers), ("key", last), ("keyup", modifiers)] if modifiers else [("key", key)]:
                self.send(*words)
        return self.until()

    def type(self, text):
        return self.send("type", "--delay", 2, "--", text)

    def enter(self, name, text):
        self.click(name)
        self.key("ctrl+a")
        self.type(text)
        return self.key("Return")

    def place_of(self, pane, x, y):
        """Where the centre of a texel is on the screen."""
        centre_x, centre_y = self.centre(pane + "_pane")
        state = self.until()
        camera_x, camera_y, zoom = state["camera"]
        down = -1 if state["view"].get("flip_y") else 1
        return centre_x + (x + 0.5 - camera_x) * zoom, centre_y + (y + 0.5 - camera_y) * zoom * down

    def screen(self):
        """What the display shows, as rows of red, green and blue."""
        self.move(640, 20)
        dump = (self.folder / "Xvfb_screen0").read_bytes()
        start = struct.unpack_from(">I", dump)[0] + 12 * struct.unpack_from(">I", dump, 76)[0]
        return np.frombuffer(dump, np.uint8, offset=start).reshape(720, 1280, 4)[..., 2::-1].astype(int)

    def colours(self, pane, texels):
        """Taken near each texel's corner, clear of the values in its middle."""
        screen = self.screen()
        places = [self.place_of(pane, x - 0.4, y - 0.4) for x, y in texels]
        return [screen[int(y), int(x)].tolist() for x, y in places]
