"""The command line's contract: JSON, exit status and workspaces."""
import json
import subprocess
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal

import harness
from harness import Case


class Commands(Case):
    def test_a_finding_has_its_keys_and_sets_the_status(self):
        kernel = self.kernel("surf2Dwrite(make_float4(1, 1, 1, 1), out, x, y);")
        report = self.report("run", "--kernel", kernel, "--format", "rgba32f", "--size", "45x29", status=1)
        self.assertEqual(report["device"], "cpu" if harness.DEVICE == "cpu" else "cuda:0")
        expected = dict(id="surface-x-not-in-bytes", severity="error", file=str(kernel), line=4, texel=[1, 0], count=1218)
        self.assertEqual({key: report["findings"][0][key] for key in expected}, expected)
        self.report("run", "--kernel", kernel, "--format", "rgba32f", "--allow", "surface-x-not-in-bytes")
        kernel = self.kernel("surf2Dwrite(make_float4(1, 1, 1, 1), out, x * 4, y);")
        self.assertEqual(self.report("run", kernel, "--format", "rgba32f", status=1)["findings"][0]["texel"], [1, 0])

    def test_sample_explains_a_fetch(self):
        image = self.write("in.npy", np.arange(1, 9, dtype="f4").reshape(2, 4))
        words = ["--input", image, "--filter", "linear", "--address", "border,clamp", "--border", "100"]
        inside, outside, unknown = self.report("sample", *words, "--at=1,1", "--at=-0.25,9", "--at=nan,-inf")["samples"]
        self.assertEqual(inside["value"], [3.5, 0, 0, 0])
        self.assertEqual(inside["bits"], ["40600000", "00000000", "00000000", "00000000"])
        self.assertEqual([(tap["texel"], tap["weight"]) for tap in inside["taps"]], [([x, y], 0.25) for y in (0, 1) for x in (0, 1)])
        self.assertEqual(inside["source"], "model" if harness.DEVICE == "cpu" else "hardware")
        self.assertEqual(outside["value"][0], 0.75 * 100 + 0.25 * 5)
        self.assertEqual(unknown["at"], ["nan", "-inf"])
        self.assertIn("weight  64/256", self.call("sample", *words, "--at=1,1").stdout)
        self.report("sample", "--format", "r8ui", "--filter", "linear", "--at=0,0", status=1)

    def test_history_of_the_last_step(self):
        kernel = self.kernel("surf2Dwrite(tex2D<float>(in, x + 1.5f, y + 0.5f) + 1, out, x * 4, y);")
        history = self.report("run", kernel, "--input", "zero", "--steps", 3, "--history", "17,2")["history"]
        self.assertEqual([(w["block"], w["thread"], w["line"]) for w in history["writers"]], [([1, 0], [1, 2], 4)])
        self.assertEqual([(a["call"], a["at"], a["value"]) for a in history["accesses"]], [("tex2D", [18.5, 2.5], [2]), ("surf2Dwrite", [68, 2], [3])])

    def test_differences_from_a_reference_and_from_the_cpu(self):
        reference = self.write("reference.npy", np.array([[1, 1], [1, 3]], "f4"))
        report = self.report("run", "--kernel", "invert", "--input", "zero", "--format", "r32f", "--size", "2x2", "--reference", reference, "--compare", "cpu")
        self.assertEqual(report["differences"], dict(cpu=dict(count=0, maximum=0, rms=0, channels="R"),
                                                     reference=dict(count=1, maximum=2, rms=1, texel=[1, 1], channels="R", channel="R")))

    def test_mistyped_options_name_what_is_valid(self):
        for words, valid in [(["--format", "rgb8"], "three channels"), (["--kernel", "blurr"], "gray-scott"), (["--input", "noize"], "zone-plate"),
                             (["--address", "repeat"], "mirror"), (["--kernel", "blur", "--set", "radiuss=1"], "sigma"), (["--allow", "x"], "write-conflict"),
                             (["--kernel", "blur", "--set", "radius=1.5"], "whole numbers"), (["--size", "99999x2"], "32768"), (["--output", "a.jpg"], ".exr"),
                             (["--bind", "in=inptu"], "scratch"), (["--kernel", "none.cu"], "No such file"), (["--steps", "-1"], "whole number")]:
            self.assertIn(valid, self.refusal(*words))

    def test_a_version_1_workspace_opens_from_anywhere(self):
        workspace = Path(__file__).parent.parent / "fixtures/workspace-1/scene.texscope"
        assert_array_equal(self.output(workspace, "--steps", 2).flat, [1, 18, 34, 19])

    def test_a_version_1_workspace_may_allow_a_rule_that_is_gone(self):
        saved = dict(texscope_workspace=1, kernel="copy", size="4x4", address="wrap", allow=["cpu-cast-out-of-range", "address-mode-ignored"])
        report = self.report("run", self.write("old.texscope", json.dumps(saved)))
        self.assertEqual((report["steps"], report["findings"]), (1, []))

    def test_workspaces_as_people_edit_them(self):
        text = '\ufeff{\r\n// mine\r\n"TexScope_Workspace": 1.0, "Kernel": "invert", "Input": "zero", "format": "R8", "size": [2, 1], "colour": 3}'
        assert_array_equal(self.output(self.write("a.texscope", text)).flat, [255, 255])
        for bad, cause in [({"texscope_workspace": 3}, "newer"), ({"texscope_workspace": 1, "filter": "cubic"}, "filter"), ({}, "not a workspace"),
                           ({"texscope_workspace": "one"}, "not a version"), ({"texscope_workspace": "1", "view": 3}, "view")]:
            self.assertIn(cause, self.refusal(self.write("b.texscope", json.dumps(bad))))
        self.assertIn("line 2", self.refusal(self.write("c.texscope", "{\n,}")))

    def test_a_damaged_cache_is_rebuilt_and_a_missing_compiler_is_named(self):
        self.environment["XDG_CACHE_HOME"] = str(self.folder / "cache")
        before = self.output("--kernel", "invert", "--size", "8x8")
        for path in (self.folder / "cache").rglob("*.*"):
            path.write_bytes(path.read_bytes()[:-20])
        assert_array_equal(self.output("--kernel", "invert", "--size", "8x8"), before)
        self.environment["TEXSCOPE_CXX"] = "no-such-compiler"
        self.assertIn("no-such-compiler", self.refusal())

    def test_commands_need_neither_gl_nor_x11_nor_a_driver_to_start(self):
        libraries = subprocess.run(["ldd", harness.PROGRAM], capture_output=True, text=True, check=True).stdout
        self.assertNotRegex(libraries, r"lib(GL|EGL|X11|glfw|cuda|nvrtc)")

    def test_a_screenshot_needs_no_display(self):
        self.report("run", "--kernel", "invert", "--input", "zero", "--format", "r8", "--screenshot", "window.png", "--window-size", "1000x600")
        picture = self.output("--input", "window.png", "--steps", 0)
        self.assertEqual(picture.shape, (600, 1000, 4))
        assert_array_equal(picture[230, [460, 820], :3], [[0, 0, 0], [255, 255, 255]])
