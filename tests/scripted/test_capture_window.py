"""Captures in the real window."""
import hashlib
import json
import struct
import time
from pathlib import Path

import numpy as np

import harness
import traced
from driver import WindowCase
from made_capture import POINT, MadeCapture, thinned_copy

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures/captures"
SOURCE = """#include "gain.h"
__global__ void scale(cudaTextureObject_t in, cudaSurfaceObject_t out, int w, int h, float gain) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < w && y < h) surf2Dwrite(apply(tex2D<float>(in, x - 0.5f, y + 0.5f), gain), out, x * 4, y);
}
int main() {
    scale<<<1, dim3(8, 4)>>>(0, 0, 8, 4, 0.5f);
    cudaFree(nullptr);
}
"""
HEADER = "__device__ float apply(float value, float gain) { return value * gain; }\n"
SCALE = "_Z5scaleyyiif"
RAMP = np.arange(32, dtype="f4").reshape(4, 8, 1) / 32


class CaptureWindow(WindowCase):
    def setUp(self):
        super().setUp()
        self.made = MadeCapture(self.folder / "capture")
        self.addCleanup(self.made.log.close)

    def pair(self, with_source=True):
        """Calls 1 to 6: two arrays, a texture and a surface, and an upload to each."""
        made = self.made
        if with_source:
            made.source("demo.cu", SOURCE)
            made.source("gain.h", HEADER)
            made.kernel(SCALE, "demo.cu", 2, "cudaTextureObject_t in", "cudaSurfaceObject_t out", "int w", "int h", "float gain")
        self.source, self.target = made.array("f32x1", (8, 4)), made.array("f32x1", (8, 4))
        self.objects = [made.handle(made.texture(self.source, filter="linear", address=["border"] * 3)), made.handle(made.surface(self.target))]
        made.upload(self.source, RAMP)
        made.upload(self.target, 0 * RAMP)

    def scale(self, gain, observed=True):
        result = np.concatenate([0 * RAMP[:, :1], RAMP[:, :-1]], axis=1) * np.float32(gain)
        return self.made.launch(SCALE, [*self.objects, 8, 4, gain], {self.target: result} if observed else None, block=(8, 4, 1), at=("demo.cu", 7))

    def shown(self, *keys):
        capture = self.until()["capture"]
        return tuple(capture[key] for key in keys)

    def pins(self):
        return [pane["pin"] and pane["pin"]["stored"] for pane in self.until()["panes"]]

    def test_it_opens_at_a_kernels_faulty_line_and_marks_its_texels(self):
        self.open(FIXTURES / "unpainted-edge")
        [line] = traced.program("unpainted-edge").marks
        self.assertEqual(self.shown("title", "resource", "marked"),
                         ("blur", "array 1", {f"uninitialized-read, line {line}": [[96, 0, 12, 64], [0, 64, 108, 8]]}))
        self.assertIn(f"margin.{line}", self.until()["items"])
        red, _, blue = self.colours("right", [(102, 30)])[0]
        self.assertGreater(red, blue + 30)
        self.assertEqual(self.key("Prior")["capture"]["marked"], {})

    def test_it_opens_at_the_launch_and_shows_what_changed(self):
        self.pair()
        self.scale(0.5)
        self.scale(1.0)
        self.open(self.made.end())
        self.assertEqual(self.shown("call", "title", "resource", "changed"), (7, "scale", "array 2", 27))
        self.assertEqual(self.colours("right", [(0, 2)]), [[0, 0, 0]])
        self.click_at(*self.place_of("right", 1, 2), button=3)
        self.assertEqual(self.pins(), ["0", "0.25"])
        self.key("period")
        self.assertEqual(self.pins(), ["0.25", "0.5"])
        self.assertEqual(self.click("difference")["differences"]["panes"]["count"], 27)
        self.assertEqual(self.click("tab.history")["capture"]["history"], [[6, "0"], [7, "0.25"], [8, "0.5"]])
        self.assertEqual(self.click("history.0")["capture"]["call"], 6)
        self.assertEqual([bool(pane["absence"]) for pane in self.state["panes"]], [True, False])
        self.click("call.8", "resource", "resource.array 1")
        self.assertEqual(self.shown("resource", "changed", "texture"), ("array 1", 0, "texture 1"))
        self.assertEqual(self.click("tab.histogram")["panes"][1]["statistics"][0]["max"], 31 / 32)
        self.click("tab.sampler")
        self.enter("probe_x", "2")
        self.assertEqual(self.enter("probe_y", "0.5")["samples"][0]["value"][0], 1.5 / 32)

    def test_changed_texels_are_marked(self):
        array = self.made.array("u8x4", (4, 4))
        texels = np.full((4, 4, 4), [0, 0, 255, 255], "u1")
        self.made.upload(array, texels)
        texels[1, 2] = [0, 255, 0, 255]
        self.made.upload(array, texels)
        self.open(self.made.end(), "--call", 3, "--view", '{"zoom": 30, "centre": [2, 2]}')
        self.assertEqual((self.shown("changed"), self.state["output"]["format"]), ((1,), "rgba8"))

        def orange_pixels(x, y):
            left, top = map(int, self.place_of("right", x - 0.5, y - 0.5))
            return (self.screen()[top + 1:top + 29, left + 1:left + 29, 0] > 150).sum()
        self.assertEqual((orange_pixels(2, 1) > 0, orange_pixels(1, 2)), (True, 0))
        self.click("changed")
        self.assertEqual(orange_pixels(2, 1), 0)

    def test_findings_calls_resources_and_source_lead_to_one_another(self):
        self.pair()
        self.scale(0.5)
        failed = self.made.call("cudaFree", ("demo.cu", 8), result=1, error="cudaErrorInvalidValue", args={"devPtr": "%n%s##"})
        self.scale(1.0)
        self.open(self.made.end(1))
        self.assertEqual((self.shown("call"), [one["id"] for one in self.state["findings"]]), ((failed,), ["cuda-call-failed"]))
        self.assertEqual(self.key("Prior")["capture"]["call"], 7)
        self.assertEqual(self.click("argument.1")["capture"]["described"], "texture 1")
        self.assertEqual(self.click("tab.source")["source_line"], 7)
        self.assertEqual(self.click("source.Kernel")["source_line"], 2)
        state = self.click("finding.cuda-call-failed")
        self.assertEqual((state["capture"]["call"], state["source_line"]), (failed, 8))
        self.assertEqual([self.key(key)["capture"]["call"] for key in ("Home", "Down", "Next", "e", "End", "Up")], [1, 2, 7, 8, 9, 8])
        self.click("tab.resources", "resources.array 2", "tall_inspector", "life.6")
        self.assertEqual(self.shown("call", "resource"), (6, "array 2"))

    def test_filters_and_search(self):
        self.pair()
        self.scale(0.5)
        self.scale(0.5)
        self.made.call("cudaFree", result=1, error="cudaErrorInvalidValue")
        self.open(self.made.end())
        for names, listed in [(["filter.launch"], 2), (["filter.launch", "filter.copy"], 4), (["filter.problems"], 1), (["filter.changes"], 3),
                              (["filter.uses", "filter.uses.array 1"], 5)]:
            self.assertEqual(self.click(*names)["capture"]["listed"], listed, names)
            self.assertEqual(self.click("filter.clear")["capture"]["listed"], 9)
        self.enter("search", "CREATE surface")
        self.assertEqual(self.shown("listed", "call"), (1, 4))
        self.enter("search", "#6")
        self.assertEqual(self.shown("listed", "call"), (9, 6))

    def test_slices_layers_faces_and_levels(self):
        made = self.made
        volume, cubes, mipmap = made.array("u32x1", (2, 2, 5)), made.array("u32x1", (2, 2, 12), flags=5), made.array("u32x1", (4, 4), levels=3)
        slices = np.arange(12, dtype="u4").repeat(4).reshape(12, 2, 2, 1)
        made.upload(volume, slices[:5])
        made.upload(volume, np.where(slices[:5] == 3, 99, slices[:5]).astype("u4"))
        made.upload(cubes, slices)
        for level in range(3):
            made.upload(mipmap, np.full((4 >> level, 4 >> level, 1), 10 + level, "u4"), level)
        self.open(made.end(), "--call", 5, "--view", '{"pin": [0, 0]}')
        self.click("slice.next")
        self.assertEqual(self.pins(), ["1", "1"])
        self.click("next_changed_slice")
        self.assertEqual((self.pins(), self.shown("slice", "changed")), (["3", "99"], (3, 4)))
        self.click("call.6", "layer.next", "face.+Y")
        self.assertEqual(self.pins(), [None, "8"])
        self.assertEqual(self.click("call.9")["capture"]["level"], 2)
        self.assertEqual((self.click("level.previous")["output"]["size"], self.pins()), ([2, 2], ["11", "11"]))

    def test_plain_memory_is_guessed_and_can_be_corrected(self):
        memory = self.made.memory(12 * 5 * 3)
        self.made.launch("_Z4fillPhii", [self.made.handle(memory), 12, 5], {memory: np.arange(180, dtype="u1")})
        self.open(self.made.end(), "--view", '{"pin": [1, 1]}')

        def layout():
            state = self.until()
            return [state["capture"]["layout"][key] for key in ("format", "size", "pitch")] + [state["panes"][1]["pin"]["bits"]]
        self.assertEqual(layout(), ["rgb8", [12, 5], 36, "27 28 29 ff"])
        self.enter("layout.width", "6")
        self.assertEqual(layout(), ["rgb8", [6, 10], 18, "15 16 17 ff"])
        self.click("layout.channels", "layout.channels.r")
        self.enter("layout.pitch", "10")
        self.enter("layout.offset", "2")
        self.assertEqual(layout(), ["r8", [6, 18], 10, "0d"])
        self.assertIn("holds 180 bytes", self.enter("layout.height", "99")["panes"][1]["absence"])
        self.click("layout.reset")
        self.assertEqual(layout()[:2], ["rgb8", [12, 5]])

    def test_it_says_when_texels_may_be_outdated_or_cannot_be_read(self):
        self.pair()
        self.scale(0.5)
        missed = self.scale(1.0, observed=False)
        self.made.call("cudaDeviceSynchronize")
        for damage in (lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:140]), lambda path: path.write_text("?")):
            self.made.call("cudaMemcpy3D", copy=dict(to=dict(id=self.target), bytes=128))
            damage(self.made.snapshot(self.target, RAMP + self.made.calls))
            self.made.observed()
        self.open(self.made.end())
        self.assertEqual(self.shown("call", "missed"), (7, None))
        self.assertIn("not_observed", self.key("Down")["items"])
        self.assertIn("outdated", self.key("Down")["items"])
        self.assertEqual(self.shown("missed"), (missed,))
        for words in ("No such file", "holds 12 bytes", "not a .npy file"):
            self.assertIn(words, self.key("Down")["panes"][1]["absence"])

    def test_viewing_runs_nothing_and_leaves_the_last_workspace(self):
        self.pair()
        self.scale(0.5)
        last = self.write("config/texscope/last.texscope", json.dumps(dict(texscope_workspace=1, kernel="invert", size="5x5")))
        before = last.read_bytes()
        self.environment["XDG_CACHE_HOME"] = str(self.folder / "cache")
        self.open(self.made.end())
        self.key("F5", "space", "r", "s", "ctrl+s")
        self.close()
        self.assertEqual((last.read_bytes(), list(self.folder.glob("cache/texscope/*"))), (before, []))
        self.open("capture")
        self.assertEqual(self.click("to_workbench")["input"]["size"], [5, 5])

    def test_the_workbench_waits_as_it_was(self):
        self.pair()
        self.scale(0.5)
        self.made.end()
        self.open("--kernel", "invert", "--size", "6x6")
        self.click("source")
        settings = self.type("  ")["settings"]
        self.assertIn("edited_text", settings)
        self.assertEqual(self.click("open", "dialog.entry.capture", "dialog.accept")["mode"], "capture")
        self.click("call.5")
        state = self.click("to_workbench")
        self.assertEqual((state["settings"], state["running"]), (settings, True))
        self.assertEqual(self.key("F2")["capture"]["call"], 5)
        self.assertNotIn("to_capture", self.click("menu.File", "menu.Close capture")["items"])
        self.assertEqual(self.click("menu.File", "menu.Recent", f"menu.{self.folder / 'capture'}")["mode"], "capture")
        self.close()
        self.assertEqual(json.loads((self.folder / "config/texscope/last.texscope").read_text())["edited_text"], settings["edited_text"])

    def replayed(self):
        """The state once the launch has run again, and has given what it gave then."""
        self.until(lambda state: state["mode"] == "workbench" and state["steps"] == 1)
        self.until(lambda state: any("equals the reference" in entry["text"] for entry in state["log"]))
        state = self.click("left_texture", "left_texture.Reference", "difference")
        self.assertEqual(state["differences"]["panes"]["count"], 0)
        return state

    def test_a_launch_runs_again_in_the_workbench(self):
        self.pair()
        self.scale(0.5)
        self.open(self.made.end())
        self.click("replay")
        state = self.replayed()
        self.assertEqual((state["kernel"], state["sampler"]["filter"], state["settings"]["block"]), ("scale", "linear", "8x4"))
        self.assertNotIn(str(self.made.folder), json.dumps(state["settings"], ensure_ascii=False))
        self.assertEqual(self.click("to_capture")["capture"]["call"], 7)

    def test_a_resource_view_gives_the_format_and_the_level(self):
        made = self.made
        made.source("demo.cu", SOURCE)
        made.source("gain.h", HEADER)
        made.kernel(SCALE, "demo.cu", 2, "cudaTextureObject_t in", "cudaSurfaceObject_t out", "int w", "int h", "float gain")
        source, self.target = made.array("u32x1", (16, 8), levels=2), made.array("f32x1", (8, 4))
        view = made.create("cudaCreateTextureObject", "texture", target=source, sampler={**POINT, "address": ["border"] * 3},
                           view="format 0x16, 16x8x0, levels 1 to 1, layers 0 to 0")
        self.objects = [made.handle(view), made.handle(made.surface(self.target))]
        made.upload(source, np.zeros((8, 16, 1), "u4"))
        made.upload(source, RAMP.view("u4"), level=1)
        made.upload(self.target, 0 * RAMP)
        self.scale(0.5)
        self.open(made.end())
        self.click("replay")
        self.assertEqual(self.replayed()["input"], dict(format="r32f", size=[8, 4]))

    def test_panes_of_very_different_values_each_have_a_range(self):
        self.pair()
        self.made.upload(self.target, 1000 * RAMP)
        self.scale(0.5)
        self.open(self.made.end())
        for pane in ("left", "right"):
            darkest, brightest = self.colours(pane, [(1.1, 0.1), (7.1, 3.1)])
            self.assertGreater(brightest[2] - darkest[2], 80, pane)

    def test_the_rest_of_a_source_is_read_from_disk_while_it_is_the_same(self):
        original = self.write("mine/demo.cu", SOURCE)
        self.pair()
        self.made.source("demo.cu", SOURCE[:SOURCE.index("int main")] + "\n" * 4)
        self.made.event("source", copy="demo.cu", file=str(original), sha256=hashlib.sha256(SOURCE.encode()).hexdigest(),
                        line=7, lines=[SOURCE.splitlines()[6]])
        self.scale(0.5)
        capture = self.made.end()
        for text, is_whole in [(SOURCE, True), ("// a new first line\n" + SOURCE, False)]:
            original.write_text(text)
            self.open(capture)
            state = self.click("tab.source")
            self.assertEqual(state["capture"]["source_is_whole"], is_whole)
            self.close()

    def test_structs_pitches_and_further_inputs_are_carried_over(self):
        made = self.made
        made.source("add.cu", """struct Plane { float* rows; int pitch; int width; };
__global__ void add(const float* a, const float* b, Plane out, float gain) {
    int x = threadIdx.x, y = threadIdx.y;
    out.rows[y * out.pitch + x] = a[y * out.width + x] + gain * b[y * out.width + x];
}""")
        made.kernel("_Z3addPKfS0_5Planef", "add.cu", 2, "const float* a", "const float* b", "Plane out", "float gain")
        a, b, out = made.memory(128), made.memory(128), made.memory(256, pitch=64, row_bytes=32)
        made.upload(a, RAMP.view("u1").ravel())
        made.upload(b, (1 - RAMP).view("u1").ravel())
        result = np.pad(RAMP + 2 * (1 - RAMP), [(0, 0), (0, 8), (0, 0)]).view("u1").ravel()
        made.launch("_Z3addPKfS0_5Planef", [made.handle(a), made.handle(b), made.handle(out) + struct.pack("<ii", 16, 8), 2.0], {out: result}, grid=(1, 1, 3), block=(8, 4, 1))
        self.open(made.end())
        self.click("replay")
        warnings = " ".join(entry["text"] for entry in self.replayed()["log"] if entry["severity"] == "warning")
        self.assertRegex(warnings, "out.pitch is 8 instead of 16")

    def test_without_source_a_launch_waits_for_its_file(self):
        self.pair(with_source=False)
        self.scale(0.5)
        self.write("mine.cu", SOURCE)
        self.write("gain.h", HEADER)
        self.open(self.made.end())
        self.click("replay")
        state = self.until(lambda state: state["mode"] == "workbench" and state["input"]["size"] == [8, 4])
        self.assertEqual((state["kernel"], state["steps"]), ("warp", 0))
        self.assertTrue(any("no source for scale" in entry["text"] for entry in state["log"]))
        self.assertEqual(self.click("dialog.cancel")["input"]["size"], [512, 512])
        self.click("to_capture", "replay", "dialog.entry.mine.cu", "dialog.accept")
        self.replayed()
        self.click("kernel", "kernel.copy", "menu.File", "menu.Back to your own set-up")
        self.until(lambda state: state.get("kernel") == "warp" and state["input"]["size"] == [512, 512])

    def test_the_next_start_has_the_users_own_set_up_and_not_the_launch(self):
        def replay_and_start_again(*clicks):
            self.close()
            self.open(FIXTURES.parent / "capture-1")
            self.click("replay")
            self.until(lambda state: state["mode"] == "workbench" and state["steps"] == 1)
            self.click(*clicks)
            self.close()
            self.open()
            return self.until()

        self.open("--kernel", "invert", "--size", "20x10")
        state = replay_and_start_again()
        self.assertEqual((state["kernel"], state["input"]["size"]), ("invert", [20, 10]))
        self.assertEqual(Path(replay_and_start_again("save_source", "dialog.accept")["settings"]["kernel"]).parent, self.folder)
        self.click("menu.File", "menu.Recent", f"menu.{self.folder}/config/texscope/before-capture.texscope")
        self.until(lambda state: state.get("kernel") == "invert" and state["input"]["size"] == [20, 10])

    def test_a_source_name_that_leads_elsewhere_is_not_written_to(self):
        self.pair(with_source=False)
        elsewhere = self.folder / "elsewhere.cu"
        self.made.source(str(elsewhere)[1:], SOURCE)
        self.made.kernel(SCALE, str(elsewhere), 2)
        self.scale(0.5)
        self.open(self.made.end())
        self.click("replay")
        self.until(lambda state: any("no source" in entry["text"] for entry in state["log"]))
        self.assertFalse(elsewhere.exists())

    def test_a_real_programs_launches_give_what_they_gave_on_the_gpu(self):
        self.open(FIXTURES / "gallery")
        self.assertEqual(self.shown("title", "changed"), ("blur_disc", 1205))
        self.click("replay")
        self.replayed()
        self.assertEqual(self.key("F2", "Next")["capture"]["layout"]["size"], [96, 64])
        self.key("Next")  # to a 3D array
        self.click("replay")
        self.until(lambda state: state["kernel"] == "distance_field")
        self.assertEqual(self.replayed()["output"]["kind"], "3d")

    def test_a_samplers_level_clamp_and_its_finding_are_taken_along(self):
        self.open(FIXTURES / "images", "--call", 100)
        self.click("replay")
        self.assertIn("mip-level-unreachable", harness.ids(self.replayed()["findings"]))

    def test_texels_that_a_launch_leaves_alone_start_as_they_were(self):
        self.pair()
        self.made.upload(self.target, 5 + RAMP)
        result = 5 + RAMP
        result[:2] = np.concatenate([0 * RAMP[:2, :1], RAMP[:2, :-1]], axis=1)
        self.made.launch(SCALE, [*self.objects, 8, 2, 1.0], {self.target: result}, block=(8, 4, 1))
        self.open(self.made.end())
        self.click("replay")
        self.replayed()

    def test_thinned_snapshots_are_replayed_on_request(self):
        self.environment["XDG_CACHE_HOME"] = str(self.folder / "cache")
        self.open(thinned_copy(FIXTURES / "frame-counter", self.folder / "thinned", lambda event: event["call"] in (13, 14)), "--call", 14, "--view", '{"pin": [0, 0]}')
        self.assertEqual(self.pins(), [None, None])
        self.click("restore")
        self.assertEqual(self.pins(), ["1", "3"])
        self.assertIn("replay", self.state["items"])

    def test_a_loop_shows_one_round_at_a_time(self):
        self.pair()
        for round in range(50):
            self.scale(round / 64)
            self.made.call("cudaStreamSynchronize")
        last = self.made.call("cudaDeviceSynchronize")
        self.open(self.made.end(), "--call", 9)

        def listed():
            return sorted(int(name[5:]) for name in self.state["items"] if name[:5] == "call." and name[5:].isdigit())[6:]
        self.assertEqual(listed(), [9, 10, last])
        self.key("Next")
        self.assertEqual(listed(), [11, 12, last])
        middle = self.click("loop.7")["capture"]["call"]
        self.assertIn(middle, (53, 55, 57, 59))
        self.assertEqual(listed(), [middle, middle + 1, last])
        self.click("loop.7.fold")
        self.assertEqual(listed()[:5], [7, 8, 9, 10, 11])

    def test_it_follows_a_running_program(self):
        def grown(holds):
            self.made.log.flush()
            return self.until(lambda state: state["capture"]["calls"] == self.made.calls and holds(state))["capture"]
        self.open("capture")
        self.assertEqual(self.shown("calls", "live", "follows"), (0, True, True))
        self.pair()
        newest = self.scale(0.5)
        self.scale(0.75, observed=False)
        self.assertEqual(grown(lambda state: state["capture"]["call"] == newest)["changed"], 27)
        self.click("call.5")
        newest = self.scale(1.0)
        self.assertEqual(grown(lambda state: "call.9" in state["items"])["call"], 5)
        self.assertEqual(self.click("follow")["capture"]["call"], newest)
        failed = self.made.call("cudaFree", result=1, error="cudaErrorInvalidValue")
        grown(lambda state: state["findings"])
        self.made.end(1)
        state = self.until(lambda state: not state["capture"]["live"])
        self.assertEqual((state["capture"]["call"], "ending" in state["items"]), (failed, True))

    def test_a_hundred_thousand_calls_open_and_scroll(self):
        self.pair()
        while self.made.calls < 100_000:
            self.made.launch(SCALE, [*self.objects, 8, 4, 0.5], {self.target: RAMP + self.made.calls} if self.made.calls % 500 == 6 else {})
            self.made.call("cudaStreamSynchronize", args={"stream": "0x0"})
        started = time.monotonic()
        self.open(self.made.end())
        seconds = (time.monotonic() - started, self.state["capture"]["seconds_to_open"])
        self.assertIn("call.100000", self.key("End")["items"])
        self.click("loop.7.fold")
        self.assertIn("call.100000", self.key("Home", "End")["items"])
        self.move(*self.centre("timeline"))
        frames = sorted(self.send("click", 4)["frame_seconds"] for _ in range(9))
        self.assertNotIn("call.100000", self.state["items"])
        self.assertLess(len(self.state["items"]), 200)
        self.assertEqual(self.enter("search", "synchronize")["capture"]["listed"], 49_997)
        print(f"on screen in {seconds[0]:.2f} s, of which reading {seconds[1]:.2f} s; a frame is built in {frames[4] * 1000:.2f} ms")
        # Far above what they take, as other tests share the machine.
        self.assertLess(seconds[1], 10)
        self.assertLess(frames[4], 0.05)

    def test_a_screenshot_needs_no_display(self):
        self.pair()
        self.scale(0.5)
        self.made.end()
        del self.environment["DISPLAY"]
        window = self.screenshot("capture", "--call", 7, "--view", '{"range": [0, 1], "faults": false}')
        self.assertEqual(window.shape, (720, 1280, 3))
        # The launch leaves half of 20/32 and of 28/32 in two of its 32 texels.
        for grey in (80, 112):
            self.assertGreater(harness.share_of(window, grey), 0.001)
        self.assertIn("there is no call 8", self.call("capture", "--call", 8, "--screenshot", "shot.png", status=2).stderr)
