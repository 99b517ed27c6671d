"""Every lesson's broken version shows its mistake, and its fixed version is clean."""
import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import harness

LESSONS = Path(__file__).resolve().parents[2] / "assets/lessons"
NAMES = sorted(path.parent.name for path in LESSONS.glob("*/lesson.json"))


def written_parts(name):
    return json.loads((LESSONS / name / "lesson.json").read_text())["parts"]


class Lessons(harness.Case):
    def expected_place(self, part, side):
        if "kernel" in part[side]:
            return "cpu" if harness.DEVICE == "cpu" else "cuda"
        return "recorded" if harness.DEVICE == "cpu" and (part.get("needs") in ("gpu", "vulkan") or not harness.NVCC) else "live"

    def check_part(self, written, part):
        broken, fixed = part["broken"], part["fixed"]
        if written.get("needs") == "windows":
            # test_windows compiles these.
            return self.assertEqual((broken["ran_on"], fixed["ran_on"], bool(part["changes"])), ("nowhere", "nowhere", True))
        self.assertTrue(broken["shows_mistake"], (broken["findings"], broken.get("output")))
        if isinstance(written["expect"], str):
            self.assertIn(written["expect"], [finding["id"] for finding in broken["findings"]])
        self.assertFalse(fixed["shows_mistake"], fixed.get("output"))
        self.assertEqual(fixed["findings"], [])
        for key in ("symptom", "explanation", "changes"):
            self.assertTrue(part[key], key)
        for side in ("broken", "fixed"):
            self.assertEqual(part[side]["ran_on"].partition(":")[0], self.expected_place(written, side))

    def test_each_part_shows_its_mistake_and_its_fix(self):
        self.environment["DISPLAY"] = harness.start_display(self.addCleanup)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            reports = {name: pool.submit(self.report, "lesson", name, "--print") for name in NAMES}
        for name, report in reports.items():
            with self.subTest(lesson=name):
                parts, written = report.result()["parts"], written_parts(name)
                self.assertEqual(len(parts), len(written))
                for source, part in zip(written, parts):
                    with self.subTest(part=part["title"]):
                        self.check_part(source, part)

    def test_a_recording_shows_the_mistake_too(self):
        for name in NAMES:
            if any("recording" in part["broken"] for part in written_parts(name)):
                with self.subTest(name):
                    parts = self.report("lesson", name, "--print", "--recorded")["parts"]
                    self.assertEqual({(part["broken"]["shows_mistake"], part["fixed"]["shows_mistake"]) for part in parts}, {(True, False)})

    def test_the_list_has_every_folder(self):
        listed = json.loads(self.call("lesson", "--json").stdout)["lessons"]
        self.assertTrue(NAMES)
        self.assertCountEqual([lesson["name"] for lesson in listed], NAMES)
        for lesson in listed:
            self.assertTrue(lesson["title"] and lesson["summary"], lesson)

    def test_an_unknown_name_lists_the_valid_ones(self):
        message = self.call("lesson", "no-such-lesson", "--print", status=2).stderr
        for name in ["no-such-lesson", *NAMES]:
            self.assertIn(name, message)

    def test_a_damaged_lesson_names_the_cause(self):
        part = {"title": "t", "symptom": "s", "explanation": "e", "expect": "texels-unwritten",
                "broken": {"kernel": "k.cu"}, "fixed": {"kernel": "k.cu"}}
        head = {"title": "t", "summary": "s", "order": 1}
        damaged = {"lesson.json": '{"title": "cut sho',
                   "parts": json.dumps(head),
                   "absent.cu": json.dumps({**head, "parts": [{**part, "fixed": {"kernel": "absent.cu"}}]}),
                   "no-such-rule": json.dumps({**head, "parts": [{**part, "expect": "no-such-rule"}]})}
        self.kernel("", name="mine/k.cu")
        for cause, text in damaged.items():
            with self.subTest(cause=cause):
                folder = self.write("mine/lesson.json", text).parent
                self.assertIn(cause, self.call("lesson", folder, "--print", status=2).stderr)
