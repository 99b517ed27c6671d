"""A seeded random walk over whatever the window offers. TEXSCOPE_WALK=SEED:ACTIONS takes another."""
import os
import random
import shutil
from pathlib import Path

import harness
from driver import WindowCase

SEED, ACTIONS = map(int, os.environ.get("TEXSCOPE_WALK", "1:150").split(":"))
KEYS = "space period s r f n F1 F2 F5 Escape Left Down Up End Next e z ctrl+0 ctrl+g ctrl+f Return Tab".split()
WORDS = ["0", "-1", "3", "1e39", "nan", "7x5", "99999x99999", "%s%n", "{}", "##a", "1,2", "é"]
# These end the walk, leave its folder, or only take long.
AVOIDED = ("menu.Quit", "dialog.up", "dialog.home", "menu.Doctor", "_presets.1", "_presets.3", "_presets.4", "steps_per_frame")


class Walk(WindowCase):
    def act(self, chooser, tried):
        state = self.until()
        items = {name: box for name, box in state["items"].items() if not any(word in name for word in AVOIDED)}
        # What has been tried least comes first, or the many rows of a list would crowd out the rest.
        name = min(sorted(items), key=lambda one: tried.count(one) + 2 * chooser.random())
        left, top, right, bottom = items[name]
        x, y = max(chooser.uniform(left + 1, right - 1), 0), max(chooser.uniform(top + 1, bottom - 1), 0)
        kind = chooser.choices(["click", "right click", "wheel", "drag", "type", "key"], [10, 1, 1, 1, 2, 3])[0]
        if kind == "key":
            tried.append(chooser.choice(KEYS))
            return self.key(tried[-1])
        tried.append(name)
        if kind == "drag":
            self.move(x, y)
            self.send("mousedown", 1)
            self.move(max(x + chooser.randint(-90, 90), 0), max(y + chooser.randint(-90, 90), 0))
            return self.send("mouseup", 1)
        self.click_at(x, y, {"right click": 3, "wheel": chooser.choice([4, 5])}.get(kind, 1))
        if kind == "type":
            self.type(chooser.choice(WORDS))
            self.key("Return")
        return self.until()

    def walk(self, *words):
        self.open(*words)
        chooser, tried = random.Random(SEED), []
        for _ in range(ACTIONS):
            try:
                state = self.act(chooser, tried)
                self.assertEqual([entry for entry in state["log"] if entry["source"] in ("GL", "CUDA") and entry["severity"] == "error"], [])
                self.assertEqual([entry for entry in state["log"] if "std::" in entry["text"] or "json.exception" in entry["text"]], [])
            except AssertionError as failure:
                raise AssertionError(f"after {tried}") from failure
        self.assertGreater(len(set(tried)), min(ACTIONS // 3, 60))
        self.close()
        self.assertEqual(self.processes_left(), [])
        # Whatever state it ended in, that was kept and opens.
        self.open()
        self.assertFalse((self.folder / "config/texscope/last.texscope.damaged").exists())

    def test_from_the_workbench(self):
        self.walk("--size", "48x32", "--steps", 1, "--view", '{"running": false}')

    def test_from_a_capture(self):
        if harness.DEVICE != "cpu":
            self.skipTest("a capture looks the same on any device")
        self.walk(shutil.copytree(Path(__file__).parent.parent / "fixtures/capture-1", self.folder / "capture"))
