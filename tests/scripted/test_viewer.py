"""Looking at texels, in the real window."""
import numpy as np
from numpy.testing import assert_allclose

import harness
from driver import WindowCase

ROW = [(x, 0) for x in range(4)]


class Viewer(WindowCase):
    def show(self, image, *words):
        self.open("--kernel", "copy", "--input", self.write("in.npy", image), "--steps", 1, *words)

    def test_zoom_keeps_the_texel_under_the_pointer_and_drag_pans(self):
        self.show(np.arange(4096, dtype="u4").reshape(64, 64) + 4294960000)
        self.assertEqual(self.move(*self.place_of("left", 50, 9))["panes"][0]["hover"]["stored"], "4294960626")
        for _ in range(14):
            state = self.send("click", 4)
        self.assertEqual([pane["hover"]["texel"] for pane in state["panes"]], [[50, 9]] * 2)
        self.assertGreater(state["panes"][1]["cells"], 4)
        self.send("mousedown", 1)
        self.move(state["pointer"][0] - 100, state["pointer"][1])
        self.assertAlmostEqual(self.send("mouseup", 1)["camera"][0], state["camera"][0] + 100 / state["camera"][2], 3)
        self.assertEqual(self.key("ctrl+0")["camera"][2], 1)
        self.assertEqual(self.key("f")["camera"][:2], [32, 32])

    def test_textures_of_different_sizes_show_the_same_part_of_the_picture(self):
        corner = np.zeros((4, 4), "u1")
        corner[3, 3] = 255
        self.open(self.kernel("surf2Dwrite(tex2D<unsigned char>(in, x / 64 + 0.5f, y / 64 + 0.5f), out, x, y);"),
                  "--input", self.write("in.npy", corner), "--output-size", "256x256", "--steps", 1)

        def pane_colours(offset):
            screen = self.screen()
            return [screen[int(y) + offset, int(x) + offset, 0] for x, y in map(self.centre, ("left_pane", "right_pane"))]

        self.assertEqual((pane_colours(100), pane_colours(20)), ([255, 255], [0, 0]))
        x, y = self.centre("left_pane")
        self.assertEqual(self.move(x + 100, y + 100)["panes"][0]["hover"]["texel"], [3, 3])
        for _ in range(7):
            state = self.send("click", 4)
        self.assertEqual(state["panes"][0]["hover"]["texel"], [3, 3])
        self.assertEqual((pane_colours(20), pane_colours(-120)), ([255, 255], [0, 0]))

    def test_a_pinned_texel_is_read_out_and_plotted(self):
        self.open(self.kernel("surf2Dwrite((unsigned char)(tex2D<float>(in, x + 0.5f, y + 0.5f) * 255 + x + 0.5f), out, x, y);"),
                  "--input", "zero", "--format", "r8", "--size", "64x4", "--steps", 1)
        self.click_at(*self.place_of("right", 50, 1), button=3)
        self.assertEqual(self.key("Right", "Down")["panes"][1]["pin"], dict(texel=[51, 2], bits="33", stored="0.2", fetched="0.2"))
        self.assertEqual(self.click("swap_each_step", "step", "step", "step")["trail"], ["0.4", "0.6", "0.8"])

    def test_channels_range_maps_and_srgb_change_only_the_picture(self):
        image = np.zeros((2, 4, 4), "f4")
        image[0] = [[0, 0, 1, 1], [0.2, 0.4, 1, 1], [1, 1, 1, 0], [2, 0, 1, 1]]
        self.show(image)
        self.assertEqual(self.colours("right", ROW)[1], [51, 102, 255])
        self.click("channel.B")
        self.assertEqual(self.colours("right", ROW)[1], [51, 102, 0])
        self.click("channel.A")
        self.assertIn(self.colours("right", ROW)[2], [[107] * 3, [71] * 3])
        self.click("channel.A", "channel.G", "srgb")
        self.assertEqual(self.colours("right", ROW)[1], [124] * 3)
        self.click("srgb")
        self.assertEqual(self.key("n")["view"]["range"], [0, 2])
        self.enter("white_point", "0.8")
        self.assertEqual(self.colours("right", ROW)[1], [64] * 3)
        self.click("color_map", "color_map.heat", "flip_y")
        self.assertEqual(self.colours("right", ROW)[1], [0x52, 0x16, 0x6F])
        self.assertGreater(self.place_of("right", 0, 0)[1], self.place_of("right", 0, 1)[1])
        self.assertEqual(self.move(*self.place_of("right", 1, 0))["panes"][1]["hover"]["stored"], "0.2 0.4 1 1")

    def test_overlays_and_statistics_of_unusual_values(self):
        self.show(np.array([[np.nan, np.inf, -3, 1], [0, 0, 0, 8]], "f2"))
        self.click("negative")
        self.assertEqual(self.colours("left", ROW), [[255, 43, 214], [34, 230, 255], [59, 91, 255], [255] * 3])
        self.click("negative", "non_finite")
        self.assertEqual(self.colours("left", ROW), [[0] * 3, [255] * 3, [0] * 3, [255] * 3])
        self.assertEqual(self.click("tab.histogram")["panes"][1]["statistics"], [dict(min=-3, max=8, mean=1, nan=1, inf=1)])

    def test_difference_from_a_reference_sees_the_last_bit(self):
        image = np.full((2, 4), 2**31 - 2, "i4")
        reference = image.copy()
        reference[0, 2] += 1
        self.show(image, "--reference", self.write("reference.npy", reference))
        self.assertEqual(self.click("difference")["differences"]["panes"]["count"], 0)
        difference = self.click("left_texture", "left_texture.Reference")["differences"]["panes"]
        assert_allclose([difference[key] for key in ("count", "maximum", "rms")], [1, 1, 8 ** -0.5])
        self.assertEqual([any(colour) for colour in self.colours("right", ROW)], [False, False, True, False])

    def test_the_probe_and_the_surround_follow_the_address_mode(self):
        self.show(np.arange(16, dtype="u1").reshape(4, 4) * 16, "--filter", "linear", "--normalized", "--address", "wrap")
        self.click("surround", "tab.sampler")
        wrapped = self.colours("left", [(-1, 1), (4, 1)])
        self.assertGreater(wrapped[0], wrapped[1])
        probe = self.click_at(*self.place_of("left", -0.75, 1.25), button=3)["samples"][0]
        self.assertEqual([tap["texel"] for tap in probe["taps"]], [[3, 1], [0, 1], [3, 2], [0, 2]])
        self.enter("probe_x", "-0.0625")
        probe = self.enter("probe_y", "0.375")["samples"][0]
        self.assertEqual([tap["weight_256"] for tap in probe["taps"]], [192, 64, 0, 0])
        self.assertEqual(probe["bits"], probe["model_bits"])
        self.click("tab.texel", "address_x", "address_x.clamp")
        self.assertEqual(self.colours("left", [(-1, 1), (4, 1)]), wrapped[::-1])

    def test_compare_with_cpu_is_offered_on_a_gpu(self):
        self.open("--kernel", "invert", "--size", "16x16", "--steps", 1)
        state = self.click("menu.View", "menu.Compare with CPU")
        if harness.DEVICE == "cpu":
            self.assertEqual((state["steps"], state["panes"][0]["texture"]), (1, "input"))
        else:
            self.assertEqual((state["steps"], state["panes"][0]["texture"], state["differences"]["panes"]["count"]), (2, "cpu", 0))
