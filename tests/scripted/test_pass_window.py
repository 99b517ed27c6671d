"""The list of passes, the volume viewer and the Sampler tab, in the real window."""
import json

import numpy as np

from driver import WindowCase
from test_passes import SOURCE, step


class PassList(WindowCase):
    def pinned(self):
        return [float(pane["pin"]["stored"]) for pane in self.until()["panes"]]

    def test_choosing_a_pass_shows_the_same_step_as_it_was_then(self):
        self.write("k.cu", SOURCE)
        passes = [step("add", reads="a", writes="b", swap=["a", "b"]), step("add", reads="a", writes="b", swap=["a", "b"], set=dict(amount=10)), step("add", reads="a", set=dict(amount=100))]
        path = self.write("w.texscope", json.dumps(dict(texscope_workspace=2, input="zero", size="8x8", format="r32f", resources=dict(a={}, b={}), passes=passes, view=dict(pin=[1, 1]))))
        self.open(path, "--steps", 2)
        self.until(lambda state: state["steps"] == 2)
        self.assertEqual(self.pinned(), [0, 122])
        for name, values in ("pass.1", [11, 12]), ("pass.3", [22, 122]), ("pass.2", [12, 22]):
            self.assertEqual((self.click(name)["steps"], self.pinned()), (2, values))
        self.click("step")
        self.assertEqual(self.pinned(), [23, 33])
        self.click("pass.earlier")
        self.assertEqual(self.pinned(), [22, 32])
        self.click("pass.enabled", "pass.result")
        self.assertEqual(self.pinned(), [0, 123])
        self.key("ctrl+shift+s")
        self.assertEqual(self.output(path, "--steps", 2).max(), 102)

    def test_a_pass_is_added_to_a_lone_kernel_and_removed_again(self):
        self.open("--kernel", "invert", "--input", self.write("in.npy", np.full((8, 8), 55, np.uint8)), "--format", "r8ui", "--steps", 1, "--view", '{"pin": [1, 1]}')
        state = self.click("add_pass")
        self.assertEqual([(one["kernel"], one.get("reads"), one.get("writes")) for one in state["settings"]["passes"]], [("invert", None, "texture1"), ("copy", "texture1", None)])
        self.assertEqual(self.pinned(), [200, 200])
        self.assertNotIn("passes", self.click("pass.remove")["settings"])
        self.assertEqual(self.pinned(), [55, 200])


class LongPassList(WindowCase):
    def test_it_scrolls_to_the_selected_pass(self):
        self.open(self.write("w.texscope", json.dumps(dict(texscope_workspace=2, size="8x8", passes=[dict(kernel="copy")] * 14))), "--pass", 13)
        self.assertEqual(self.click("pass.12")["settings"]["pass"], 12)


class VolumeViewer(WindowCase):
    def test_a_volume_of_floats_starts_with_its_own_range(self):
        self.open(self.write("v.npy", np.linspace(0, 1000, 125, dtype=np.float32).reshape(5, 5, 5)), "--kernel", "copy")
        self.assertEqual(self.until(lambda state: "range" in state["view"])["view"]["range"], [0, 1000])

    def test_a_click_in_one_slice_moves_the_others(self):
        z, y, x = np.indices((8, 8, 8))
        self.open(self.write("v.npy", (x + 10 * y + 100 * z).astype(np.float32)), "--kernel", "copy", "--steps", 1)
        # The slice at x = 4 starts in column 9, and has z across.
        state = self.click_at(*self.place_of("right", 9 + 6, 2), button=3)
        self.assertEqual((state["view"]["cursor"], self.until()["panes"][1]["pin"]["stored"]), ([4, 2, 6, 0], "624"))
        self.click_at(*self.place_of("right", 1, 3), button=3)
        self.assertEqual(self.until()["panes"][1]["pin"]["stored"], "631")
        self.click_at(*self.place_of("right", 9 + 5, 9 + 3), button=3)
        self.assertEqual(self.until()["panes"][1]["pin"]["stored"], "735")

    def test_opening_a_volume_brings_a_kernel_that_can_read_it(self):
        self.open(self.write("v.npy", np.full((8, 8, 8), 200, np.uint8)))
        state = self.until(lambda state: state.get("kernel") == "raycast" and state["steps"] > 0, settled=False)
        self.assertEqual((state["input"]["depth"], state["findings"]), (8, []))


class SamplerTab(WindowCase):
    def test_it_reads_through_the_input_s_own_sampler(self):
        self.write("in.npy", np.full((4, 4), 8, np.float32))
        keys = dict(texscope_workspace=2, input="in.npy", kernel="invert", samplers={"in": dict(filter="linear", address="border")})
        self.open(self.write("w.texscope", json.dumps(dict(keys, view=dict(tab="sampler", probe=[0, 0])))))
        self.assertEqual(self.until(lambda state: state.get("samples"))["samples"][0]["value"][0], 2)

    def test_gradients_anisotropy_and_gathers(self):
        texels = self.write("in.npy", np.arange(256, dtype=np.float32).reshape(16, 16))
        self.open(texels, "--kernel", "invert", "--normalized", "--view", '{"tab": "sampler", "probe": [0.53125, 0.53125]}')
        sample, = self.click("probe_form.gather")["samples"]
        self.assertEqual((sample["function"], sample["value"]), ("tex2Dgather", [152, 153, 137, 136]))
        self.click("probe_form.gradients")
        self.assertEqual(len(self.enter("probe_dPdx_x", "0.25")["samples"][0]["taps"]), 1)
        self.click("anisotropy")
        sample, = self.click("anisotropy.4x")["samples"]
        self.assertEqual([(tap["value"][0], tap["weight_256"]) for tap in sample["taps"]], [(value, 64) for value in (135, 136, 137, 138)])
        self.assertEqual(self.state["settings"]["anisotropy"], 4)
