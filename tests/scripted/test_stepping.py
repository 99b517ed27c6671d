"""The debugger: --debug and --watch, and its mode of the window."""
import json
import re
import shutil

import numpy as np

import harness
import traced
from driver import WindowCase

KERNEL = """#include <cuda_fp16.h>
struct Settings { float gain; int taps[2]; };
__constant__ float table[2] = {0.5f, 4};
__device__ float scaled(float v, const Settings& settings) {
    float result = v * settings.gain;
    return result;
}
__global__ void k(const float* in, float* out, int width, int height) {
    __shared__ float tile[16][16];
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const float* row = in + y * width;
    tile[threadIdx.y][threadIdx.x] = row[x];
    __syncthreads();
    const Settings settings = {3, {x, y}};
    float sum = tile[15 - threadIdx.y][threadIdx.x];
    for (int i = 0; i < x % 4; ++i)
        sum += scaled(table[i % 2], settings);
    const bool is_odd = x & 1;
    float2 pair = make_float2(sum, __shfl_xor_sync(~0u, sum, 1));
    const __half small = __float2half(pair.y);
    if (is_odd)
        sum = -sum;
    if (x == 7 && y == 18) printf("%d %d %.9g %.9g %.9g\\n", x, y, sum, pair.y, __half2float(small));
    out[y * width + x] = sum;
}
"""
PICTURE = np.arange(32 * 32, dtype=np.float32).reshape(32, 32)
FLIPPED = PICTURE.reshape(2, 16, 32)[:, ::-1].reshape(32, 32)
SUMS = FLIPPED + np.tile([0, 1.5, 13.5, 15], 8)


def at_line(steps, line):
    return [step["variables"] for step in steps if step["line"] == line]


class Steps(harness.Case):
    def debug(self, *words, status=0):
        return self.report("run", self.write("k.cu", KERNEL), "--input", self.write("in.npy", PICTURE), *words, status=status)

    def check_variables(self):
        found = self.debug("--debug", "7,18")
        debug = found["debug"]
        self.assertEqual((debug["block"], debug["thread"], debug["equal"]), ([0, 1, 0], [7, 2, 0], True))
        [last] = at_line(debug["steps"], 24)
        self.assertEqual({name: last[name] for name in ("x", "y", "sum", "pair", "is_odd", "settings", "row", "table")},
                         {"x": 7, "y": 18, "sum": -SUMS[18, 7], "pair": {"x": SUMS[18, 7], "y": SUMS[18, 6]}, "is_odd": True,
                          "settings": {"gain": 3, "taps": [7, 18]}, "row": "input + 576", "table": [0.5, 4]})
        self.assertEqual(last["tile"], PICTURE[16:, :16].tolist())
        self.assertEqual([each["i"] for each in at_line(debug["steps"], 17)][::2], [0, 1, 2])
        self.assertEqual([(each["result"], each["settings"]["gain"]) for each in at_line(debug["steps"], 6)], [(1.5, 3), (12, 3), (1.5, 3)])
        self.assertNotIn("sum", at_line(debug["steps"], 14)[0])
        # This is printed by the device that the test is for.
        [printed] = [entry["text"] for entry in found["log"] if entry["source"] == "printf"]
        self.assertEqual([float(word) for word in printed.split()[-5:]], [last["x"], last["y"], last["sum"], last["pair"]["y"], last["small"]])

    def test_variables_agree_with_printf(self):
        self.check_variables()

    def test_variables_agree_without_a_toolkit(self):
        if harness.DEVICE != "cpu":
            self.skipTest("clang builds for the CPU")
        self.environment["TEXSCOPE_NO_TOOLKIT"] = "1"
        self.check_variables()

    def test_only_the_users_loops_repeat_a_line(self):
        kernel = self.write("loops.cu", harness.KERNEL_START + """float4 v = tex2D<float4>(in, x, y);
            unsigned n = __vadd4(__shfl_xor_sync(~0u, x, 1), y);
            for (int i = 0; i < 3; ++i) n += i;
            surf2Dwrite(make_float4(v.x, v.y, v.z, n), out, x * 16, y);
        }""")
        for no_toolkit in ["0", "1"] if harness.DEVICE == "cpu" else ["0"]:
            with self.subTest(no_toolkit=no_toolkit):
                self.environment["TEXSCOPE_NO_TOOLKIT"] = no_toolkit
                steps = self.report("run", kernel, "--format", "rgba32f", "--size", "32x32", "--debug", "3,2")["debug"]["steps"]
                self.assertEqual([len(at_line(steps, line)) for line in (4, 5, 7)], [1, 1, 1])
                self.assertLessEqual({1, 2}, {each.get("i") for each in at_line(steps, 6)})

    def test_a_variable_is_saved_as_a_picture(self):
        found = self.debug("--watch", "19:pair=pair.npy", "--watch", "17:sum@2=second.npy", "--watch", "22:sum=odd.npy", "--watch", "k.cu:14:settings.taps[1]=y.npy")["debug"]
        load = lambda name: np.load(self.folder / name).reshape(32, 32, -1)
        np.testing.assert_array_equal(load("pair.npy"), np.stack([SUMS, SUMS[:, np.arange(32) ^ 1]], axis=-1))
        np.testing.assert_array_equal(load("second.npy")[..., 0], (FLIPPED + 13.5) * (np.arange(32) % 4 >= 2))
        np.testing.assert_array_equal(load("odd.npy")[..., 0], -SUMS * (np.arange(32) % 2))
        np.testing.assert_array_equal(load("y.npy")[..., 0], np.indices((32, 32))[0])
        self.assertEqual([(each["threads"], each["visits"]) for each in found["watches"]], [(1024, 1), (512, 3), (512, 1), (1024, 1)])

    def test_two_threads_part_at_their_branch(self):
        self.assertEqual(self.debug("--debug", "4,0", "--debug", "5,0")["debug"]["parting"]["line"], 16)
        self.assertIsNone(self.debug("--debug", "4,0", "--debug", "8,3")["debug"]["parting"])

    def test_what_cannot_be_shown_is_named(self):
        for words, cause in [(["--debug", "32,0"], "32x32"), (["--watch", "7:sum=a.npy"], "nearest"), (["--watch", "12:sum=a.npy"], "no variable 'sum'"),
                             (["--watch", "15:tile=a.npy"], "element"), (["--watch", "sum"], "LINE:NAME=FILE")]:
            with self.subTest(words):
                self.assertIn(cause, self.debug(*words, status=2)["error"])

    def test_the_writer_is_found_wherever_it_is(self):
        kernel = self.kernel("if (x > 0) surf2Dwrite(float(x), out, 4 * (w - 1 - x), h - 1 - y);")
        words = [kernel, "--format", "r32f", "--size", "40x20", "--allow", "texels-unwritten", "--debug"]
        debug = self.report("run", *words, "2,1")["debug"]
        self.assertEqual((debug["block"], debug["thread"]), ([2, 1, 0], [5, 2, 0]))
        self.assertEqual(debug["steps"][debug["writing_step"] - 1]["accesses"], ["surf2Dwrite(output, 8, 1) gets 37"])
        self.assertIn("no thread", self.refusal(*words, "39,0"))

    def test_a_launch_starts_from_what_it_overwrote(self):
        kernel = self.kernel("float old = surf2Dread<float>(out, 4 * x, y); int seen = launches;\nsurf2Dwrite(old + 1, out, 4 * x, y); ++launches;", preamble="__device__ int launches;\n")
        words = ["run", kernel, "--format", "r32f", "--size", "1x1", "--block", "1x1", "--steps", 3, "--bind", "out=inout", "--input", "zero", "--debug", "0,0", "--output", "o.npy"]
        debug = self.report(*words)["debug"]
        last = debug["steps"][-1]["variables"]
        self.assertEqual((last["old"] + 1, last["seen"], debug["equal"]), (np.load(self.folder / "o.npy").item(), 2, True))

    def test_a_pass_is_taken_out_of_its_step_and_changes_nothing(self):
        words = [traced.ROOT / "assets/examples/fluids.texscope", "--steps", 3]
        plain = self.output(*words)
        debug = self.report("run", *words, "--debug", "60,70", "--output", "debugged.npy")["debug"]
        self.assertIsNotNone(debug["equal"])
        np.testing.assert_array_equal(np.load(self.folder / "debugged.npy"), plain)

    def test_a_long_thread_says_where_it_is_cut(self):
        kernel = self.kernel("float sum = 0;\nfor (int i = 0; i < 1100000; ++i)\nsum += i % 3;\nsurf2Dwrite(sum, out, 4 * x, y);")
        debug = self.report("run", kernel, "--format", "r32f", "--size", "1x1", "--debug", "0,0")["debug"]
        self.assertEqual((debug["step_count"], len(debug["steps"])), (2_000_000, 10_000))
        self.assertIn("2,000,000", debug["cut"])
        self.assertGreater(debug["steps"][-1]["variables"]["i"], 999_990)


class Captures(harness.Case):
    def replay(self, capture, kernel, *words):
        calls = json.loads(self.call("report", capture, "--calls", "--json").stdout)["calls"]
        call = next(each["call"] for each in calls if each.get("kernel") == kernel and "unobserved" not in each)
        return self.report("replay", capture, "--call", call, *words)["debug"]

    def test_a_recorded_launch_is_rebuilt_with_its_variables(self):
        debug = self.replay(traced.FIXTURES / "graph-and-variables", "shade", "--debug", "2,0")
        self.assertEqual((debug["code"], debug["equal"], debug["steps"][0]["file"].endswith("graph-and-variables.cu")), ("source", True, True))

    def test_without_source_the_ptx_is_stepped(self):
        capture = shutil.copytree(traced.FIXTURES / "graph-and-variables", self.folder / "capture", ignore=shutil.ignore_patterns("sources"))
        debug = self.replay(capture, "shade", "--debug", "2,0")
        self.assertEqual((debug["code"], debug["equal"]), ("ptx", True))
        self.assertTrue(any(re.fullmatch(r"%r\d+", name) and value == 2 for name, value in debug["steps"][-1]["variables"].items()))


class LargeGrid(harness.Case):
    def test_other_blocks_do_not_disturb_the_followed_thread(self):
        source = """__global__ void k(float* out) {
            float parts[4] = {};
            for (int i = 0; i < 1000 && blockIdx.x == 0; ++i)
                parts[i % 4] = i;
            out[blockIdx.x] = parts[0];
        }"""
        debug = self.report("run", self.write("k.cu", source), "--format", "r32f", "--size", "300x300", "--block", "1x1", "--grid", "90000x1", "--debug", "0,0")["debug"]
        self.assertEqual([step["variables"]["i"] for step in debug["steps"] if step["line"] == 4], list(range(1000)))


class Window(WindowCase):
    def debug_until(self, **wanted):
        return self.until(lambda state: all(state.get("debug", {}).get(key) == value for key, value in wanted.items()))["debug"]

    def test_a_texel_is_stepped_through_and_left_again(self):
        self.open(self.write("k.cu", KERNEL), "--input", self.write("in.npy", PICTURE), "--steps", 1)
        self.click_at(*self.place_of("right", 7, 18), button=3)
        self.click("right.debug")
        self.assertEqual(self.debug_until(line=24)["margin"]["19"], "pair = (950, 947.5)")
        self.click("break.6")
        self.key("ctrl+shift+F5")
        self.assertEqual(self.debug_until(line=6, function="scaled")["variables"]["result"], "1.5")
        for key, line in [("shift+F11", 17), ("F10", 16), ("F10", 18), ("shift+F10", 16), ("F5", 25)]:
            self.key(key)
            self.debug_until(line=line)

        left, top, _, bottom = self.state["items"]["line.22"]
        self.click_at(left + 70, (top + bottom) / 2)
        self.debug_until(picture="sum", picture_threads=512)
        self.click("count.17")
        self.debug_until(picture="", picture_threads=768)
        self.click_at(*self.place_of("right", 6, 18), button=3)
        self.click("right.compare")
        self.debug_until(parting=16, line=16)
        self.assertEqual(self.key("shift+F5")["steps"], 1)

    def test_a_finding_is_followed_back_to_the_thread_and_step_that_began_it(self):
        source = """__global__ void k(cudaTextureObject_t in, cudaSurfaceObject_t out) {
            int x = threadIdx.x;
            float count = tex2D<float>(in, x, 0) + 1;
            surf2Dwrite(count, out, 4 * x, 0);
            if (count + x > 10) surf2Dwrite(0.f, out, 4 * x, 9, cudaBoundaryModeTrap);
        }"""
        self.open(self.write("k.cu", source), "--input", "zero", "--format", "r32f", "--size", "8x1", "--block", "8x1", "--steps", 1)
        self.click("swap_each_step")
        self.key(*["period"] * 12)
        self.click("finding.surface-out-of-bounds.debug")
        self.assertEqual(self.debug_until(line=5)["variables"]["x"], "0")
        self.click("debug.start_over")
        self.until(lambda state: [state["debug"].get("variables", {}).get(name) for name in ("x", "count")] == ["7", "4"])

    def test_a_captures_finding_opens_at_its_stray_access(self):
        self.open(traced.FIXTURES / "pointers")
        self.click("finding.pointer-invalid.debug")
        self.until(lambda state: "stray" in state["items"])
        self.assertEqual(self.click("stop_debugging")["mode"], "capture")
