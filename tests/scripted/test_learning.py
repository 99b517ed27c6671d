"""Lessons, the Interop tab and export in the real window."""
import json
import subprocess
import unittest
from pathlib import Path

import numpy as np

import harness
import traced
from driver import WindowCase

LESSONS = Path(__file__).resolve().parents[2] / "assets/lessons"
FRAME = ["cudaGraphicsMapResources", "cudaGraphicsSubResourceGetMappedArray", "cudaGraphicsSubResourceGetMappedArray",
         "cudaLaunchKernel", "cudaGraphicsUnmapResources"]


def ids(state):
    return [finding["id"] for finding in state["findings"] if not finding.get("caused_by")]


def own_calls(state):
    return [call["name"] for call in state["interop"]["calls"] if not call["earlier"] and "Create" not in call["name"]]


def owners(state):
    return sorted(name for name in state["items"] if name.startswith(("interop.A.", "interop.B.")))


class Lessons(WindowCase):
    def test_a_kernel_lesson_switches_to_its_fix_and_gives_the_workbench_back(self):
        self.open(self.kernel("surf2Dwrite(uchar4{1, 2, 3, 4}, out, x * 4, y);"), "--size", "20x10")
        self.click("menu.Lessons", "menu.lesson.x-in-bytes")
        self.until(lambda state: ids(state) == ["surface-x-not-in-bytes"])
        self.click("lesson.Fixed")
        self.until(lambda state: state["lesson"]["version"] == "fixed" and state["steps"] > 0 and not state["findings"])
        self.click("lesson.leave")
        state = self.until(lambda state: "lesson" not in state and state.get("kernel") == "k")
        self.assertEqual(state["input"]["size"], [20, 10])

    def test_the_half_texel_has_the_sharp_picture_beside_the_blurred(self):
        self.open("half-texel", command=["lesson"])
        self.until(lambda state: state["steps"] == 16)
        screen = self.screen()
        sharp, blurred = (abs(np.diff(screen[int(y) - 60:int(y) + 60, int(x) - 60:int(x) + 60], axis=1)).max() for x, y in map(self.centre, ("left_pane", "right_pane")))
        self.assertGreater(sharp, 3 * blurred)

    def test_the_source_shows_the_line_to_fix(self):
        for words in (["zeros-from-texture", "--part", 4, "--recorded"], ["x-in-bytes"]):
            self.open(*words, command=["lesson"])
            state = self.until(lambda state: state["findings"])
            rows = [name for name in state["items"] if name.startswith("lesson.change.-")]
            lines = sorted(int(name.rpartition("-")[2]) for name in rows)
            if state["mode"] == "capture":
                self.assertEqual(state["source_line"], lines[0])
            self.assertEqual(self.click("tab.texel", f"lesson.change.-{lines[-1]}")["source_line"], lines[-1])
            added = next(name for name in state["items"] if name.startswith("lesson.change.+"))
            self.assertEqual(self.click("tab.texel", added)["source_line"], lines[0])
            self.close()

    def test_going_from_a_recording_to_a_kernel_is_no_gl_error(self):
        self.open("zeros-from-texture", "--recorded", command=["lesson"])
        self.click("lesson.Fixed", "lesson.next")
        state = self.until(lambda state: state["mode"] == "workbench")
        self.assertEqual([entry["text"] for entry in state["log"] if entry["severity"] == "error"], [])

    def test_a_launch_after_the_unmap_is_marked_in_its_frame(self):
        self.open(Path(__file__).parent.parent / "fixtures/captures/gl-write-after-unmap", "--view", '{"tab": "interop"}')
        self.assertEqual([call["error"] for call in self.until()["interop"]["calls"][-2:]], ["", "after the unmap"])

    def test_quitting_in_a_lesson_keeps_the_users_workspace(self):
        self.open(self.kernel("surf2Dwrite(uchar4{1, 2, 3, 4}, out, x * 4, y);"))
        self.click("menu.Lessons", "menu.lesson.half-texel")
        self.until(lambda state: ids(state) == ["fetch-missing-half-texel"])
        self.close()
        self.open()
        self.until(lambda state: state.get("kernel") == "k")

    def test_a_program_lesson_runs_live_and_can_be_edited(self):
        self.open(command=["lesson", LESSONS / "surface-height"])
        state = self.until(lambda state: not state["lesson"]["building"] and ids(state) == ["surface-dimension-mismatch"])
        self.assertEqual(state["lesson"]["live"], bool(harness.NVCC))
        if harness.NVCC:
            self.click("lesson.edit", "lesson.editor")
            self.key("ctrl+a")
            self.type("int main() { cudaMalloc((void**)0, 1); }")
            self.click("lesson.run")
            self.until(lambda state: ids(state) == ["cuda-call-failed"])
        self.click("lesson.Fixed")
        self.until(lambda state: state["lesson"]["version"] == "fixed" and state["capture"]["changed"] and not state["findings"])


class Interop(WindowCase):
    def test_a_frame_is_walked_call_by_call(self):
        self.open("--kernel", "sobel", "--steps", 1)
        state = self.click("tab.interop")
        self.assertEqual(state["interop"]["source"], "recording" if harness.DEVICE == "cpu" else "live")
        self.assertEqual(own_calls(state), FRAME)
        first, second = state["interop"]["textures"]
        self.assertEqual((first["role"], second["role"]), ("input", "output"))
        self.assertTrue(all(first[link] and first[link] != second[link] for link in ("gl", "resource", "array")), first)
        calls = state["interop"]["calls"]
        launch, = (call["arguments"] for call in calls if call["name"] == "cudaLaunchKernel")
        self.assertRegex(launch, rf"={first['texture']}, \w+={second['surface']}\b")

        state = self.click("interop.call.1")
        self.assertEqual(owners(state), ["interop.A.gl", "interop.B.gl"])
        while calls[state["interop"]["position"] - 1]["name"] != FRAME[0]:
            state = self.click("interop.next")
        self.assertEqual(owners(state), ["interop.A.cuda", "interop.B.cuda"])
        self.assertIn("cuGraphicsMapResources", own_calls(self.click("interop.api.driver")))

    def test_roles_follow_a_swap(self):
        if harness.DEVICE == "cpu":
            self.skipTest("the recording does not follow the workbench")
        self.open("--kernel", "sobel", "--steps", 1)
        self.click("tab.interop", "swap")
        self.assertEqual([one["role"] for one in self.click("step")["interop"]["textures"]], ["output", "input"])

    def test_a_capture_shows_its_own_frame(self):
        self.open(traced.FIXTURES / "ping-pong-window")
        state = self.click("tab.interop")
        self.assertEqual(state["interop"]["source"], "capture")
        self.assertEqual(sorted(one["role"] for one in state["interop"]["textures"]), ["input", "output"])


class Export(WindowCase):
    def test_the_menu_writes_the_current_set_up(self):
        self.open("--kernel", "invert", "--format", "rgba16f", "--size", "12x7", "--steps", 1)
        self.click("menu.File", "menu.Export as a runtime API program…", "dialog.accept")
        self.until(lambda state: any(entry["text"].startswith("wrote") for entry in state["log"]))
        self.assertIn("GL_RGBA16F", (self.folder / "invert-interop/main.cpp").read_text())


class LiveTrace(WindowCase):
    def test_the_window_follows_a_running_program(self):
        if not harness.NVCC:
            raise unittest.SkipTest("nvcc is not installed")
        command = traced.program("many-calls").command()
        tracer = subprocess.Popen([harness.PROGRAM, "trace", "--device", harness.DEVICE, "--json", "-o", "capture", "--", *command, "4000000"],
                                  cwd=self.folder, env=self.environment, stdout=subprocess.PIPE, text=True)
        self.addCleanup(tracer.kill)
        while not (self.folder / "capture/events.jsonl").exists():
            self.assertIsNone(tracer.poll())
        self.program = subprocess.Popen([harness.PROGRAM, "--state-file", "state.json", "capture"], cwd=self.folder, env=self.environment)
        seen = set()
        while len(seen) < 3:
            self.assertIsNone(tracer.poll(), "the program ended before the window had followed it")
            capture = self.state.get("capture", {})
            if capture.get("live") and capture["call"]:
                seen.add(capture["call"])
        tracer.terminate()
        calls = json.loads(tracer.communicate()[0])["call_count"]
        self.until(lambda state: not state["capture"]["live"] and state["capture"]["calls"] == calls)
