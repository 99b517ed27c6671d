"""Lists of passes and their resources, without the window."""
import json
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal

import harness
from harness import Case, ids

EXAMPLES = Path(__file__).resolve().parents[2] / "assets/examples"
SOURCE = """#define HERE int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y; if (x >= w || y >= h) return;
#define AT(texture) tex2D<float>(texture, x + .5f, y + .5f)
__device__ float remembered;
__global__ void add(cudaTextureObject_t in, cudaSurfaceObject_t out, int w, int h, float amount /* = 1 */) { HERE surf2Dwrite(AT(in) + amount, out, 4 * x, y); }
__global__ void mix(cudaTextureObject_t in, cudaTextureObject_t other, cudaSurfaceObject_t out, int w, int h) { HERE surf2Dwrite(AT(in) * 100 + AT(other), out, 4 * x, y); }
__global__ void count(cudaTextureObject_t in, int w, int h) { HERE if (x + y == 0) remembered += AT(in); }
__global__ void recall(cudaSurfaceObject_t out, int w, int h) { HERE surf2Dwrite(remembered, out, 4 * x, y); }
__global__ void coarse(cudaTextureObject_t in, cudaSurfaceObject_t out, int w, int h) { HERE surf2Dwrite(tex2DLod<float>(in, .15f, .1f, 1), out, 4 * x, y); }
__global__ void stray(cudaSurfaceObject_t out, int w, int h) { HERE surf2Dwrite(1.f, out, 4 * x, y + 1); }
"""


def step(entry, **keys):
    return dict(kernel="k.cu", entry=entry, **keys)


class Passes(Case):
    def workspace(self, *passes, resources=None, **keys):
        self.write("k.cu", SOURCE)
        self.texels = self.random.integers(1, 9, (6, 10)).astype(np.float32)
        self.write("in.npy", self.texels)
        settings = dict(texscope_workspace=2, input="in.npy", passes=passes, resources=resources or dict(a={}, b={}), **keys)
        return self.write("w.texscope", json.dumps(settings))

    def saved(self, name):
        return np.load(self.folder / name)[..., 0]

    def test_they_run_in_order_repeat_and_swap(self):
        path = self.workspace(step("add", reads="a", writes="b", repeat=3, swap=["a", "b"]), step("add", name="off", writes="a", enabled=False),
                              step("mix", bind=dict(other="a")))
        assert_array_equal(self.output(path, "--steps", 2, "--save", "a=a.npy", "--save", "b=b.npy")[..., 0], 100 * self.texels + 6)
        self.assertEqual((self.saved("a.npy").max(), self.saved("b.npy").max()), (6, 5))
        assert_array_equal(self.output(path, "--set", "amount=2")[..., 0], 100 * self.texels + 6)
        # The rest of the first step runs before the second begins.
        report = self.report("run", path, "--pass", 1, "--steps", 2, "--output", "o.npy", "--save", "output=rest.npy", "--history", "1,1")
        assert_array_equal(self.saved("o.npy"), 6)
        assert_array_equal(self.saved("rest.npy"), 100 * self.texels + 3)
        self.assertEqual([(access["texture"], access["value"]) for access in report["history"]["accesses"]], [("a", [5]), ("b", [6])])
        self.assertEqual([(one["name"], one["enabled"]) for one in report["passes"]], [("add", True), ("off", False), ("mix", True)])

    def test_the_levels_follow_what_a_pass_writes(self):
        path = self.workspace(step("add", writes="a"), step("coarse", reads="a"), resources=dict(a=dict(levels="all")))
        assert_array_equal(self.output(path), self.texels[:2, :2].mean() + 1)
        assert_array_equal(self.output(path, "--level-range", "0,0", "--allow", "mip-level-unreachable")[0, 0], self.texels[0, 1] + 1)

    def test_a_later_pass_can_make_a_picture_of_a_volume(self):
        path = self.workspace(dict(kernel="copy", writes="a"), dict(kernel="raycast", reads="a"))
        self.assertNotIn("kind", self.report("run", path, "--input", "phantom", "--size", "12x10x7")["output"])

    def test_notes_name_the_named_textures_and_a_sampler_for_none(self):
        path = self.workspace(step("add", reads="a", writes="b", samplers=dict(inn={})))
        notes = " ".join(finding["message"] for finding in self.report("run", path)["findings"])
        self.assertIn("in to a, out to b", notes)
        self.assertIn("a sampler for 'inn'", notes)

    def test_each_binding_can_have_its_own_sampler_and_size(self):
        self.write("small.npy", np.full((2, 3), 7, np.float32))
        path = self.workspace(step("add", writes="half"), step("mix", bind=dict(other="small"), samplers=dict(other=dict(address="border", border=2))),
                              resources=dict(small=dict(input="small.npy"), half=dict(size="1/4")))
        expected = np.full((6, 10), 2)
        expected[:2, :3] = 7
        assert_array_equal(self.output(path, "--save", "half=half.npy")[..., 0], 100 * self.texels + expected)
        assert_array_equal(self.saved("half.npy"), self.texels[:2, :3] + 1)

    def test_an_own_sampler_follows_the_fetch_type_and_can_be_sampled(self):
        self.write("bytes.npy", np.full((4, 4, 4), 255, np.uint8))
        self.write("corner.cu", """__global__ void k(cudaTextureObject_t in, cudaSurfaceObject_t out) { surf2Dwrite(tex2D<float4>(in, 0, 0).x, out, 0, 0); }""")
        keys = dict(texscope_workspace=2, input="bytes.npy", kernel="corner.cu", output_size="1x1", output_format="r32f", block="1x1")
        path = self.write("own.texscope", json.dumps(dict(keys, samplers={"in": dict(filter="linear", address="border")})))
        self.assertAlmostEqual(self.output(path).item(), 0.25, 4)
        self.assertEqual(np.float32(self.report("sample", path, "--at=0,0", "--sampler", "in")["samples"][0]["value"][0]), self.output(path).item())
        self.assertIn("--sampler takes the own one of in", self.call("sample", path, "--at=0,0").stderr)
        self.assertIn("these do: in", self.report("sample", path, "--at=0,0", "--sampler", "out", status=2)["error"])
        refused = self.write("own.texscope", json.dumps(dict(keys, samplers={"in": dict(filter="linear", read_mode="element")})))
        self.assertIn("the sampler of in: ", self.report("run", refused, status=1)["findings"][0]["message"])

    def test_passes_of_one_file_share_its_variables(self):
        path = self.workspace(step("count", repeat=2), step("add", writes="a"), step("count", reads="a"), step("recall"))
        assert_array_equal(self.output(path, "--steps", 2), 2 * (3 * self.texels[0, 0] + 1))

    def test_a_finding_names_its_pass(self):
        findings = self.report("run", self.workspace(step("add", writes="a"), step("stray", name="oops", writes="b"), step("add", reads="a")), status=1)["findings"]
        self.assertEqual((findings[0]["id"], findings[0]["pass"], findings[0]["line"], findings[0]["texture"]), ("surface-out-of-bounds", 2, 9, "b"))
        self.assertIn("in oops, ", findings[0]["message"])

    def test_mistakes_in_the_list_are_named(self):
        self.assertIn("'c', and there are only input, output, a, b", self.refusal(self.workspace(step("add", reads="c"))))
        self.assertIn('number 2: "read" is not among its keys', self.refusal(self.workspace(step("add"), step("add", read="a"))))
        self.assertIn("already means something", self.refusal(self.workspace(step("add"), resources=dict(noise={}))))
        two = self.workspace(step("add", writes="a"), step("add", reads="a"))
        self.assertIn("--pass", self.refusal(two, "--block", "8x8"))
        self.assertIn("none of the passes", self.refusal(two, "--pass", 3))
        self.assertIn("named 'amuont'", self.refusal(two, "--set", "amuont=1"))
        unlike = self.workspace(step("add", swap=["a", "b"]), resources=dict(a={}, b=dict(format="r8")))
        self.assertEqual(ids(self.report("run", unlike, status=1)["findings"]), ["launch-invalid"])


class Examples(Case):
    def result(self, name, *words):
        report = self.report("run", EXAMPLES / name, "--output", "o.npy", *words)
        self.assertEqual(report["findings"], [])
        return np.load(self.folder / "o.npy")

    def test_the_fluid_moves_the_dye_and_is_nearly_free_of_divergence(self):
        dye = self.result("fluids.texscope", "--size", "48x48", "--steps", 12, "--save", "velocity=v.npy", "--save", "divergence=d.npy", "--save", "input=before.npy")
        self.assertGreater(abs(dye - np.load(self.folder / "before.npy")).max(), 0.03)
        velocity, before = np.load(self.folder / "v.npy"), np.load(self.folder / "d.npy")
        after = (velocity[1:-1, 2:, 0] - velocity[1:-1, :-2, 0] + velocity[2:, 1:-1, 1] - velocity[:-2, 1:-1, 1]) / 2
        self.assertLess(abs(after).max(), abs(before).max() / 1.5)

    def test_bloom_spreads_only_what_is_bright(self):
        picture = np.zeros((64, 64, 4), np.uint8)
        picture[12:20, 12:20], picture[44:52, 44:52] = 255, 100
        glow = self.result("bloom.texscope", "--input", self.write("in.npy", picture))[..., 0]
        self.assertGreater(glow[16, 24], 10)
        assert_array_equal(glow[40:, 40:], picture[40:, 40:, 0])

    def test_the_ray_caster_turns_about_the_vertical_axis(self):
        volume = np.zeros((16, 16, 16), np.uint8)
        volume[6:10, 2:5, 11:14] = 255
        for angle, column in (0, 24), (180, 7):
            picture = self.result("raycast.texscope", "--input", self.write("in.npy", volume), "--output-size", "32x32", "--set", f"angle={angle}")[..., 0]
            rows, columns = np.nonzero(picture > 100)
            self.assertLess(np.hypot(rows.mean() - 7.3, columns.mean() - column), 1.5)

    def test_a_gpu_and_the_cpu_agree(self):
        if harness.DEVICE == "cpu":
            self.skipTest("it needs a GPU")
        for name, words in ("fluids", []), ("bloom", []), ("raycast", ["--set", "angle=0", "--set", "spin=0"]):
            report = self.report("run", EXAMPLES / f"{name}.texscope", "--steps", 5, "--compare", "cpu", *words)
            self.assertEqual(report["differences"]["cpu"]["count"], 0, name)
