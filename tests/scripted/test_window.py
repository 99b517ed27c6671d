"""The main job, in the real window."""
import time

import numpy as np

import harness
from driver import WindowCase


class Window(WindowCase):
    def test_it_opens_moving_and_the_controls_drive_the_steps(self):
        self.open()
        state = self.until(lambda state: state["steps"] > 3)
        self.assertEqual((state["kernel"], state["transport"]), ("warp", "host" if harness.DEVICE == "cpu" else "interop"))
        steps = self.key("space")["steps"]
        self.assertEqual(self.click("step")["steps"], steps + 1)
        self.assertEqual(self.key("period")["steps"], steps + 2)
        self.assertEqual(self.click("reset")["steps"], 0)
        self.assertTrue(self.click("run")["running"])
        self.assertEqual([entry for entry in self.state["log"] if entry["severity"] != "note"], [])

    def test_swap_exchanges_what_the_panes_show(self):
        self.open("--kernel", "invert", "--input", self.write("red.npy", np.full((4, 4, 4), [255, 0, 0, 255], "u1")), "--steps", 1)
        red, cyan = [[255, 0, 0]], [[0, 255, 255]]
        self.assertEqual([self.colours(pane, [(1, 1)]) for pane in ("left", "right")], [red, cyan])
        self.assertEqual([pane["label"] for pane in self.click("swap")["panes"]], ["B", "A"])
        self.assertEqual([self.colours(pane, [(1, 1)]) for pane in ("left", "right")], [cyan, red])
        self.assertEqual([pane["label"] for pane in self.key("s")["panes"]], ["A", "B"])
        self.click("swap_each_step", "step", "step")
        self.assertEqual(self.colours("right", [(1, 1)]), red)

    def test_settings_change_while_it_runs(self):
        self.open("--size", "64x64")
        for name in ["rgba16f", "r8_snorm", "rg32ui"]:
            state = self.click("format", "format." + name)
            self.until(lambda later: later["output"]["format"] == name and later["steps"] > state["steps"])
        self.assertEqual(self.click("filter.linear")["sampler"]["filter"], "point")  # disabled for integers
        self.assertEqual(self.enter("size", "100x30")["input"]["size"], [100, 30])
        self.assertEqual(self.click("address_y", "address_y.border")["sampler"]["address"], ["mirror", "border"])
        self.assertEqual([finding["id"] for finding in self.click("coordinates.texels")["findings"]], ["address-mode-ignored"])
        self.assertEqual(self.click("finding.address-mode-ignored.fix")["findings"], [])
        self.assertGreater(float(self.click("parameter.zoom")["settings"]["set"]["zoom"]), 7)
        state = self.click("kernel", "kernel.life")
        self.assertEqual((state["kernel"], state["input"], state["running"]), ("life", dict(format="r8ui", size=[128, 128]), True))

    def test_a_running_frame_has_one_map_and_makes_nothing(self):
        self.open("--kernel", "heat", "--size", "64x64")
        first = self.until(lambda state: state["steps"] > 5)
        last = self.until(lambda state: state["steps"] > first["steps"] + 30)
        maps = 0 if harness.DEVICE == "cpu" else last["engine_frames"] - first["engine_frames"]
        self.assertEqual({key: last["counters"][key] - count for key, count in first["counters"].items()},
                         dict(maps=maps, unmaps=maps, allocations=0, objects_created=0))

    def test_changing_device_keeps_the_texels(self):
        self.open("--kernel", "heat", "--input", "noise", "--size", "8x8", "--steps", 3, "--view", '{"pin": [3, 4]}')
        before = [pane["pin"] for pane in self.state["panes"]]
        state = self.click("device", "device.CPU")
        self.assertEqual((state["device"], state["steps"], [pane["pin"] for pane in state["panes"]]), ("cpu", 3, before))

    def test_with_gl_on_mesa_it_says_where_things_run(self):
        self.environment["__GLX_VENDOR_LIBRARY_NAME"] = "mesa"
        self.open("--kernel", "invert", "--input", "zero", "--format", "r8", "--size", "4x4", "--steps", 1)
        self.assertEqual(self.state["transport"], "host" if harness.DEVICE == "cpu" else "staged")
        self.assertIn("llvmpipe", self.state["log"][0]["text"])
        self.assertEqual(self.colours("right", [(2, 2)]), [[255, 255, 255]])

    def test_the_pointer_disturbs_the_wave(self):
        self.open("--kernel", "wave", "--size", "48x48", "--set", "rain=0", "--view", '{"pin": [20, 20]}')
        self.click("reset")  # the pointer started over the picture
        self.assertEqual(self.until(lambda state: state["steps"] > 9)["panes"][1]["pin"]["stored"], "0 0")
        self.move(*self.place_of("right", 20, 20))
        self.until(lambda state: state["panes"][1]["pin"]["stored"] != "0 0")

    def test_files_open_and_save_through_the_dialog_and_a_bad_one_costs_nothing(self):
        self.write("good.pgm", "P2 3 1 255 10 20 30")
        self.write("bad.png", b"\x89PNG\r\n")
        self.open("--kernel", "invert", "--steps", 1)
        state = self.click("open", "dialog.entry.good.pgm", "dialog.accept", "step")
        self.assertEqual((state["input"], state["steps"]), (dict(format="r8", size=[3, 1]), 1))
        state = self.click("open", "dialog.entry.bad.png", "dialog.accept")
        self.assertIn("bad.png", state["log"][-1]["text"])
        self.assertEqual((state["input"]["size"], state["steps"]), ([3, 1], 1))
        self.key("ctrl+e")
        self.enter("dialog.name", "saved.npy")
        self.assertEqual(np.load(self.folder / "saved.npy").ravel().tolist(), [245, 235, 225])

    def test_typing_in_the_dialog_narrows_its_list(self):
        self.write("Good.PGM", "P2 3 1 255 10 20 30")
        self.write("notes.txt", "")
        self.open("--steps", 0)
        self.assertIn("dialog.entry.notes.txt", self.click("open")["items"])
        self.type(".pgm")
        self.until(lambda state: "dialog.entry.notes.txt" not in state["items"])
        self.assertEqual(self.key("Return")["input"]["size"], [3, 1])

    def test_the_arrows_pick_in_the_dialog_and_keep_the_pick_in_view(self):
        (self.folder / "many").mkdir()
        for width in range(1, 41):
            self.write(f"many/{width:02}.pgm", f"P2 {width} 1 255" + " 9" * width)
        self.open("--steps", 0)
        self.click("open")
        self.type("man")
        self.assertNotIn("dialog.entry.39.pgm", self.key("Down", "Return")["items"])
        self.assertIn("dialog.entry.39.pgm", self.key("Up", "Down", "Up")["items"])
        self.assertEqual(self.key("Return")["input"]["size"], [39, 1])
        self.click("open")
        self.type("2.p")
        self.assertEqual(self.key("Down", "Down", "Return")["input"]["size"], [12, 1])
        self.click("open", "dialog.entry.03.pgm")
        self.assertEqual(self.key("Down", "Return")["input"]["size"], [4, 1])
        self.click("open")
        self.move(*self.centre("dialog.entry.06.pgm"))
        self.send("click", "--repeat", 2, "--delay", 120, 1)
        self.until(lambda state: state["input"]["size"] == [6, 1])

    def test_a_typed_path_lists_its_own_folder(self):
        self.write("here.pgm", "P2 1 1 255 9")
        for width in (2, 3):
            self.write(f"there/{width}.pgm", f"P2 {width} 1 255" + " 9" * width)
        self.open("--steps", 0)
        self.click("open")
        self.type("there/")
        self.assertNotIn("dialog.entry.here.pgm", self.until(lambda state: "dialog.entry.3.pgm" in state["items"])["items"])
        self.assertEqual(self.key("Down", "Down", "Return")["input"]["size"], [3, 1])
        self.click("open", "dialog.up")
        self.type("here.p")
        self.assertEqual(self.key("Return")["input"]["size"], [1, 1])

    def test_a_name_that_cannot_be_saved_leaves_the_dialog_open(self):
        self.open("--steps", 1)
        self.key("ctrl+shift+s")
        self.assertIn("dialog.name", self.enter("dialog.name", "absent/a")["items"])
        self.enter("dialog.name", "v1.2")
        self.assertTrue((self.folder / "v1.2.texscope").exists())
        self.assertNotIn("dialog.entry.v1.2.texscope", self.click("menu.File", "menu.Export as a runtime API program…")["items"])
        self.enter("dialog.name", "v1.2.texscope")
        self.assertIn("dialog.name", self.key("Return")["items"])

    def test_saving_never_replaces_a_file_of_another_kind(self):
        kernel = self.kernel("surf2Dwrite(uchar4{1, 2, 3, 4}, out, x * 4, y);")
        picture = self.write("photo.png", "precious")
        text = kernel.read_text()
        self.open(kernel, "--steps", 1)
        for item, victim in [("Save workspace", kernel), ("Save right texture…", kernel), ("Save kernel as…", picture)]:
            self.assertNotIn("dialog.entry." + victim.name, self.click("menu.File", "menu." + item)["items"])
            self.enter("dialog.name", victim.name)
            self.click("dialog.accept", "dialog.cancel")
        self.assertEqual((kernel.read_text(), picture.read_text()), (text, "precious"))

    def test_a_bare_name_gets_its_extension_and_replacing_takes_a_second_press(self):
        picture = self.write("pic.png", "precious")
        self.write("other.png", "")
        self.open("--steps", 1)
        self.key("ctrl+e")
        self.type("pic")
        self.until(lambda state: "dialog.entry.other.png" not in state["items"])
        self.send("keydown", "Return")
        time.sleep(1.5)
        self.send("keyup", "Return")
        self.assertEqual(picture.read_bytes(), b"precious")
        self.key("Return")
        self.assertEqual(picture.read_bytes()[:4], b"\x89PNG")

    def test_a_texture_too_large_to_copy_whole_is_shown_in_parts(self):
        self.open("--input", "checker", "--format", "r8", "--size", "20000x16", "--steps", 0)
        self.key("ctrl+g")
        self.type("19990, 5")
        self.key("Return")
        self.assertEqual(self.colours("left", [(19991, 4), (19992, 4)]), [[0, 0, 0], [255, 255, 255]])
