"""Editing a kernel and finding its mistakes, in the real window."""
import json
from pathlib import Path

from driver import WindowCase

COUNT = "surf2Dwrite(tex2D<int>(in, x + 0.5f, y + 0.5f) + STEP, out, x * 4, y);"
COUNTING = ["--input", "zero", "--format", "r32i", "--size", "8x8", "--view", '{"pin": [1, 1]}']


def pinned(state):
    return [int(pane["pin"]["stored"]) for pane in state["panes"]]


def alarms(state):
    return [(finding["id"], finding.get("line")) for finding in state["findings"] if finding["severity"] != "note"]


class Debugging(WindowCase):
    def test_saving_a_file_or_its_header_reloads_and_keeps_the_texels(self):
        header = self.write("step.h", "#define STEP 1\n")
        kernel = self.kernel(COUNT, preamble='#include "step.h"\n')
        self.open(kernel, *COUNTING, "--steps", 1)
        self.assertEqual(pinned(self.click("swap_each_step", "step", "step")), [2, 3])
        self.write("step.h.new", "#define STEP 10\n").replace(header)
        self.until(lambda state: pinned(state) == [2, 12])
        kernel.write_text(kernel.read_text().replace("+ STEP", "+ STOP"))
        self.until(lambda state: alarms(state) == [("compile-error", 5)] and "margin.5" in state["items"])
        self.assertEqual(pinned(self.click("step")), [12, 22])

    def test_a_builtin_is_edited_and_saved_as_a_copy(self):
        self.open("--kernel", "copy", *COUNTING, "--steps", 1)
        self.click("source")
        self.key("ctrl+a")
        self.type("__global__ void k(int* out) { out[threadIdx.x] = 77; }")
        self.assertEqual(pinned(self.key("Escape")), [0, 77])
        state = self.click("save_source", "dialog.accept")
        self.assertEqual((self.folder / "my-copy.cu").read_text(), "__global__ void k(int* out) { out[threadIdx.x] = 77; }")
        self.assertNotIn("edited_text", state["settings"])

    def test_a_finding_leads_to_its_texel_its_line_and_its_history(self):
        self.open(self.kernel("surf2Dwrite(float(x), out, (x == 40 && y == 9 ? 3 : x) * 4, y);"), "--format", "r32f", "--size", "64x64", "--steps", 1)
        self.assertEqual(alarms(self.state), [("write-conflict", 4), ("texels-unwritten", 4)])
        marked, plain = self.colours("right", [(3.4, 9.4), (4.4, 9.4)])
        self.assertEqual(plain, [255] * 3)
        self.assertGreater(marked[0], marked[1] + 50)
        state = self.click("finding.write-conflict")
        self.assertEqual((state["camera"][:2], state["source_line"]), ([3.5, 9.5], 4))
        writers = self.click("tab.history")["history"]["writers"]
        self.assertEqual([(writer["block"], writer["thread"]) for writer in writers], [([0, 0], [3, 9]), ([2, 0], [8, 9])])

    def test_it_pauses_on_the_first_error_when_asked(self):
        self.open(self.kernel("int v = tex2D<int>(in, x, y); surf2Dwrite(v + 1, out, x * 4 + (v == 6), y);"), *COUNTING, "--steps", 0)
        self.click("section.texture", "section.checks", "pause_on_error", "swap_each_step", "run")
        self.assertEqual(self.until(lambda state: not state["running"] and state["steps"] > 0)["steps"], 7)

    def test_edits_never_overwrite_a_change_on_disk_unasked(self):
        kernel = self.kernel(COUNT)
        self.open(kernel, "-DSTEP=1", *COUNTING, "--steps", 1)
        self.click("source")
        self.key("ctrl+End")
        self.type("// mine")
        kernel.write_text(kernel.read_text() + "// theirs")
        self.assertIn("changed on disk", self.key("ctrl+s")["log"][-1]["text"])
        self.assertTrue(kernel.read_text().endswith("// theirs"))
        self.click("save_source")
        self.assertTrue(kernel.read_text().endswith("// mine"))

    def test_a_workspace_is_saved_with_relative_paths_and_the_last_comes_back(self):
        self.open(self.kernel(COUNT, "src/k.cu"), "-DSTEP=5", *COUNTING, "--steps", 1)
        self.key("ctrl+shift+s")
        self.click("dialog.accept")
        saved = json.loads((self.folder / "k.texscope").read_text())
        self.assertEqual((saved["texscope_workspace"], saved["kernel"]), (1, "src/k.cu"))
        self.close()
        self.open()
        self.assertEqual(pinned(self.click("step")), [0, 5])
        self.click("kernel", "kernel.life", "menu.File", "menu.Recent", f"menu.{self.folder}/k.texscope")
        self.assertEqual(pinned(self.click("step")), [0, 5])

    def test_controls_answer_during_a_slow_launch(self):
        # Minutes of work on either device, which closing the window cuts short.
        self.open(self.kernel("volatile float sum = 0; for (long i = 0; i < 4000000000L; ++i) sum += i; surf2Dwrite(sum + 0, out, x * 4, y);"),
                  "--format", "r32f", "--size", "16x16", "--timeout", 600, "--steps", 0)
        items = self.until(lambda state: "kernel" in state)["items"]
        for name, holds in [("run", lambda state: state["view"].get("running", True)), ("filter.linear", lambda state: state["settings"].get("filter")),
                            ("run", lambda state: state["view"].get("running") is False and "working" in state["items"])]:
            self.xdotool("mousemove", int(items[name][0]) + 9, int(items[name][1]) + 9, "sleep", 0.3, "mousedown", 1, "sleep", 0.3, "mouseup", 1)
            self.assertEqual(self.until(holds, settled=False)["steps"], 0)

    def test_a_kernel_in_a_header_opens_there_and_can_be_edited(self):
        header = self.kernel(COUNT, name="count.cuh", preamble="#define STEP 1\n")
        self.open(self.write("app.cu", '// A licence\n#include "count.cuh"\n'), *COUNTING, "--steps", 1)
        self.assertEqual(self.until()["source_file"], str(header))
        self.click("source")
        self.key("ctrl+Home", "End")
        self.type("0")
        self.until(lambda state: pinned(state) == [0, 10])
        self.click("save_source")
        self.assertTrue(header.read_text().startswith("#define STEP 10\n"))

    def test_labels_say_what_the_panes_hold_and_what_was_checked(self):
        def contents(state):
            return [pane["contents"] for pane in state["panes"]]

        kernel = self.write("k.cu", "__global__ void first(cudaSurfaceObject_t out) { surf2Dwrite(1, out, threadIdx.x * 4, threadIdx.y); }\n"
                                    "__global__ void second(int* out) { out[threadIdx.y * 16 + threadIdx.x] = 2; }\n")
        self.open("--kernel", f"{kernel}:first", "--input", "noise", "--format", "r32i", "--size", "16x16", "--steps", 1)
        self.assertRegex(" | ".join(contents(self.until())), "noise.* \\| .*first")
        self.assertRegex(contents(self.click("swap"))[0], "first")
        state = self.click("entry", "entry.second")
        self.assertEqual((state["kernel"], state["source_turned_to"]), ("second", 2))
        self.assertRegex(self.click("step")["verdict"], "[Pp]ointer")

    def test_another_kernel_keeps_the_sampler(self):
        self.kernel("surf2Dwrite(tex2D<float>(in, 0.5f, 0.5f), out, x * 4, y);")
        self.open("--kernel", "copy", "--format", "r32f", "--filter", "linear", "--address", "mirror", "--normalized", "--steps", 1)
        before = self.until()["sampler"]
        self.click("open", "dialog.entry.k.cu", "dialog.accept")
        self.assertEqual(self.until(lambda state: state.get("kernel") == "k")["sampler"], before)

    def test_a_slow_compile_shows_progress_and_can_be_cancelled(self):
        self.environment["TEXSCOPE_CXX"] = str(self.write("slow", '#!/bin/sh\nsleep 100\n'))
        (self.folder / "slow").chmod(0o755)
        self.start(self.kernel("surf2Dwrite(1, out, x * 4, y);"), "--device", "cpu")
        left, top, right, bottom = self.until(lambda state: "cancel_compile" in state.get("items", ()), settled=False)["items"]["cancel_compile"]
        self.xdotool("mousemove", int(left + right) // 2, int(top + bottom) // 2, "sleep", 0.3, "mousedown", 1, "sleep", 0.3, "mouseup", 1)
        state = self.until(lambda state: "cancel_compile" not in state["items"])
        self.assertIn("cancel", json.dumps([state["log"], state["findings"]]))
        self.assertNotIn(b"sleep", b"".join(Path(f"/proc/{process}/cmdline").read_bytes() for process in self.processes_left()))
