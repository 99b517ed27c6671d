"""Textures of every kind in the workbench: fetches, surfaces, findings, history and sample."""
import itertools

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import harness
from harness import Case, ids

PLACE = "int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z;"


def whole_numbers(*shape):
    """The texels of the programs whose results a GPU has printed."""
    return ((np.arange(1, np.prod(shape) + 1, dtype=np.uint64) * 2654435761 & 0xffffffff) >> 24).astype(np.float32).reshape(shape)


def digest(array):
    """FNV-1a."""
    value = 14695981039346656037
    for byte in array.tobytes():
        value = (value ^ byte) * 1099511628211 % 2 ** 64
    return f"{value:016x}"


class Kinds(Case):
    def source(self, body):
        """Its body is on line 4."""
        return self.write("k.cu", f"""__global__ void k(cudaTextureObject_t in, cudaSurfaceObject_t out, int w, int h) {{
            {PLACE}
            if (x >= w || y >= h) return;
            {body}
        }}""")

    def fetched(self, texels, fetch, size, *words):
        """A picture of `size` with what `fetch` gives in each thread."""
        return self.output(self.source(f"surf2Dwrite({fetch}, out, 4 * x, y);"), "--input", self.write("in.npy", texels), "--output-size", size, *words)[..., 0]

    def sampled(self, texels, *words):
        return self.report("sample", self.write("in.npy", texels), *words)["samples"]


class AsOnAGpu(Kinds):
    """An H200 printed these digests, from programs with the same texels and fetches."""

    def test_blends_between_mipmap_levels(self):
        result = self.fetched(whole_numbers(64, 64), "tex2DLod<float>(in, (x + .5f) / 64, (y + .5f) / 64, y / 16.f)", "64x64",
                              "--levels", 5, "--filter", "linear", "--mip-filter", "linear")
        self.assertEqual(digest(result), "a8c880e75a9e0d06")

    def test_a_volume_at_its_centres(self):
        result = self.fetched(whole_numbers(12, 32, 32), "tex3D<float>(in, x + .5f, y % 32 + .5f, y / 32 + .5f)", "32x384", "--filter", "linear")
        self.assertEqual(digest(result), "5bb311c4231ce5c1")

    def test_a_sum_of_layers(self):
        fetch = "+".join(f"tex2DLayered<float>(in, x + .5f, y + .5f, {layer})" for layer in range(5))
        self.assertEqual(digest(self.fetched(whole_numbers(5, 30, 40), fetch, "40x30", "--kind", "layered")), "68c9c6916efcb95d")


class Fetches(Kinds):
    def test_a_volume_is_interpolated_along_each_axis(self):
        z, y, x = np.indices((6, 7, 8), dtype=np.float32)
        result = self.fetched(x + 10 * y + 100 * z, "tex3D<float>(in, x / 2.f + .5f, y / 4.f + .5f, (x + y) / 4.f + .5f)", "8x8", "--filter", "linear")
        row, column = np.indices((8, 8))
        assert_array_equal(result, column / 2 + 10 * row / 4 + 100 * (column + row) / 4)

    def test_each_axis_of_a_volume_has_its_address_mode(self):
        texels = whole_numbers(5, 5, 5) + 1
        at = ["--at=1.1,0.5,0.5", "--at=0.5,1.1,0.5", "--at=0.5,0.5,1.1"]
        values = [one["value"][0] for one in self.sampled(texels, "--normalized", "--address", "wrap,clamp,border", *at)]
        self.assertEqual(values, [texels[2, 2, 0], texels[2, 4, 2], 0])

    def test_a_cubemap_has_its_faces_in_cudas_order(self):
        texels = whole_numbers(6, 8, 8)
        # Towards column 6 and row 1 of each face.
        s, t = 0.625, -0.625
        directions = [(1, -t, -s), (-1, -t, s), (s, 1, t), (s, -1, -t), (s, -t, 1), (-s, -t, -1)]
        samples = self.sampled(texels, "--kind", "cubemap", *[f"--at={3 * x},{3 * y},{3 * z}" for x, y, z in directions])
        self.assertEqual([one["value"][0] for one in samples], texels[:, 1, 6].tolist())
        self.assertEqual([one["taps"][0]["slice"] for one in samples], list(range(6)))
        result = self.fetched(whole_numbers(12, 8, 8), "texCubemapLayered<float>(in, (x - 3.5f) / 4, (3.5f - y) / 4, 1, 1)", "8x8", "--kind", "cubemap-layered")
        assert_array_equal(result, whole_numbers(12, 8, 8)[10])

    def test_only_a_seamless_cubemap_blends_across_an_edge(self):
        texels = np.arange(6, dtype=np.float32)[:, None, None] * np.ones((6, 8, 8), np.float32)
        words = ["--kind", "cubemap", "--filter", "linear", "--at=1,0,1"]
        self.assertEqual(self.sampled(texels, *words)[0]["value"][0], 4)
        self.assertEqual(self.sampled(texels, *words, "--seamless")[0]["value"][0], 2)

    def test_lines_and_linear_memory(self):
        texels = whole_numbers(5, 12)
        assert_array_equal(self.fetched(texels[0], "tex1D<float>(in, x + 1.f)", "11x1", "--kind", "1d", "--filter", "linear", "--allow", "fetch-missing-half-texel")[0],
                           (texels[0, :-1] + texels[0, 1:]) / 2)
        assert_array_equal(self.fetched(texels, "tex1DLayered<float>(in, x + .5f, 4 - y)", "12x5", "--kind", "1d-layered"), texels[::-1])
        assert_array_equal(self.fetched(texels, "tex1Dfetch<float>(in, x * 12 + y)", "5x12", "--kind", "linear"), texels.T)

    def test_gradients_choose_the_level(self):
        texels = whole_numbers(16, 16)
        result = self.fetched(texels, "tex2DGrad<float>(in, (x + .5f) / 4, (y + .5f) / 4, {1 / 16.f, 0}, {0, 1 / 4.f})", "4x4", "--levels", "all")
        assert_array_equal(result, texels.reshape(4, 4, 4, 4).mean(axis=(1, 3)))

    def test_sample_lists_every_tap(self):
        texels = whole_numbers(8, 8, 8)
        sample, = self.sampled(texels, "--levels", 2, "--filter", "linear", "--mip-filter", "linear", "--at=0.3,0.4,0.55", "--level", 0.25)
        taps = sample["taps"]
        self.assertEqual((len(taps), sum(tap["weight_256"] for tap in taps)), (16, 256))
        self.assertEqual(sum(tap["weight_256"] for tap in taps if tap.get("level") == 1), 64)
        assert_allclose(sum(tap["weight"] * tap["value"][0] for tap in taps), np.float32(np.uint32(int(sample["model_bits"][0], 16)).view(np.float32)))
        self.assertIn("x,y,z", self.report("sample", "in.npy", "--at=1,2", status=2)["error"])
        self.assertIn("--levels", self.report("sample", "in.npy", "--at=1,2,3", "--level", 1, status=2)["error"])


class OtherForms(Kinds):
    """`sample` with gradients, and as a gather."""

    def test_anisotropy_takes_a_row_of_samples_with_an_h200s_weights(self):
        texels = whole_numbers(64, 64)
        sample, = self.sampled(texels, "--at=32.5,32.5", "--dpdx=3,0", "--dpdy=0,1", "--anisotropy", 16)
        self.assertEqual(sample["function"], "tex2DGrad")
        weights = [42.5, 85.5, 85.5, 42.5]
        self.assertEqual([(tap["texel"], tap["weight_256"]) for tap in sample["taps"]], [([31 + i, 32], weight) for i, weight in enumerate(weights)])
        self.assertEqual(sample["value"][0], np.dot(texels[32, 31:35], weights) / 256)
        self.assertIn("4 in level 0, (1, 0) texels apart", sample["addressing"][1])
        in_kernel = self.fetched(texels, "tex2DGrad<float>(in, x + .5f, y + .5f, make_float2(3, 0), make_float2(0, 1))", "64x64", "--anisotropy", 16)
        self.assertEqual(in_kernel[32, 32], sample["value"][0])

    def test_gradients_choose_the_level(self):
        words = "--levels", "all", "--filter", "linear", "--mip-filter", "linear", "--at=0.3,0.6"
        by_gradients, = self.sampled(whole_numbers(64, 64), *words, "--dpdy=0,0.0625")
        by_level, = self.sampled(whole_numbers(64, 64), *words, "--level", 2)
        self.assertEqual((by_gradients["bits"], by_gradients["taps"]), (by_level["bits"], by_level["taps"]))
        self.assertIn("covers 4 texels", by_gradients["addressing"][0])

    def test_the_words_name_anisotropy_and_clamps_where_they_act(self):
        def words(*options):
            return " ".join(self.sampled(whole_numbers(16, 16), "--levels", 4, "--at=0.3,0.3", *options)[0]["addressing"])
        self.assertIn("0.25 texels wide, and log2 of that is -2; one sample", words("--dpdx=0.0625,0", "--anisotropy", 4))
        self.assertIn("9 with a bias of -1, clamped to between 0 and 3, becomes 3", words("--level", 9, "--level-bias", -1))

    def test_a_kernel_that_writes_mipmaps_is_timed(self):
        path = self.write("w.texscope", '{"texscope_workspace": 2, "input": "noise", "size": "8x8", "resources": {"a": {"levels": "all"}}, "kernel": "copy", "writes": "a"}')
        self.assertGreater(self.report("run", path)["kernel_ms"], 0)

    def test_a_gather_has_the_four_texels_in_cudas_order(self):
        texels = self.random.integers(0, 255, (4, 4, 2), np.uint8)
        sample, = self.sampled(texels, "--format", "rg8ui", "--at=2,3", "--gather", "g")
        places = [[1, 3], [2, 3], [2, 2], [1, 2]]
        self.assertEqual([tap["texel"] for tap in sample["taps"]], places)
        self.assertEqual(sample["value"], [texels[y, x, 1] for x, y in places])

    def test_forms_that_do_not_fit_are_refused(self):
        self.write("in.npy", whole_numbers(4, 4))
        for words, cause in [(["--dpdx=1"], "--dpdx takes 2 numbers"), (["--gather", "q"], "'q'"), (["--gather", "r", "--levels", 2], "one level"),
                             (["--gather", "r", "--dpdy=0,1"], "only one of"), (["--kind", "linear", "--dpdx=1"], "without gradients"),
                             (["--anisotropy", 17], "0 to 16")]:
            self.assertIn(cause, self.report("sample", "in.npy", "--at=1,1", *words, status=2)["error"])

    def test_a_gpu_returns_what_the_model_does_with_gradients(self):
        if harness.DEVICE == "cpu":
            self.skipTest("the CPU's texture unit is the model")
        for kind, size, axes, layers in [("1d", "37x1", 1, 0), ("2d", "37x21", 2, 0), ("3d", "9x7x5", 3, 0), ("1d-layered", "9x1x3", 1, 1),
                                         ("layered", "19x7x3", 2, 1), ("cubemap", "20x20x6", 3, 0), ("cubemap-layered", "8x8x12", 3, 1)]:
            def numbers(reach, *more):
                return ",".join(f"{number:.9g}" for number in [*self.random.uniform(-reach, reach, axes), *more])
            samples = self.report("sample", "--input", "noise", "--kind", kind, "--size", size, "--levels", "all", "--filter", "linear", "--mip-filter", "linear",
                                  "--anisotropy", 8, "--seamless", "--dpdx=" + numbers(0.4), "--dpdy=" + numbers(0.05),
                                  *("--at=" + numbers(1, *[1] * layers) for _ in range(200)))["samples"]
            self.assertEqual([one["at"] for one in samples if one["bits"] != one["model_bits"]], [], kind)


class Surfaces(Kinds):
    def test_a_gpu_returns_what_the_model_does(self):
        if harness.DEVICE == "cpu":
            self.skipTest("the CPU's texture unit is the model")
        for kind, size, axes, layers in [("1d", "37x1", 1, 0), ("3d", "9x7x5", 3, 0), ("1d-layered", "9x1x3", 1, 3), ("layered", "9x7x3", 2, 3),
                                         ("cubemap", "8x8x6", 3, 0), ("cubemap-layered", "8x8x12", 3, 2)]:
            for texel, mode in itertools.product(("rgba8", "r16f", "rg32f"), ("point", "linear")):
                at = np.column_stack([self.random.uniform(-1.2, 1.2, (200, axes)), self.random.integers(0, max(layers, 1), (200, int(layers > 0)))])
                samples = self.report("sample", "--input", "noise", "--kind", kind, "--size", size, "--format", texel, "--filter", mode, "--normalized",
                                      "--address", "wrap,mirror,border", *("--at=" + ",".join(f"{number:.9g}" for number in one) for one in at))["samples"]
                self.assertEqual([one["at"] for one in samples if one["bits"] != one["model_bits"]], [], (kind, texel, mode))

    def test_copy_keeps_every_kind_of_array(self):
        for kind, shape in {"3d": (5, 6, 7, 2), "layered": (5, 6, 7, 4), "cubemap": (6, 5, 5, 1), "1d": (1, 9, 1), "1d-layered": (5, 1, 9, 2)}.items():
            texels = self.random.integers(0, 65535, shape, np.uint16)
            assert_array_equal(self.output(self.write("in.npy", texels), "--kind", kind, "--steps", 2), texels, kind)

    def test_a_pointer_walks_all_slices(self):
        texels = whole_numbers(5, 6, 7)
        source = self.write("p.cu", f"""__global__ void k(const float* in, float* out, int width, int height, int depth) {{ {PLACE}
            if (x < width && y < height && z < depth) out[(z * height + y) * width + x] = in[((depth - 1 - z) * height + y) * width + x]; }}""")
        assert_array_equal(self.output(source, "--input", self.write("in.npy", texels), "--block", "4x4x2")[..., 0], texels[::-1])

    def test_findings_and_history_name_the_slice(self):
        words = ["--size", "8x8x5", "--format", "r32f", "--input", "noise"]
        source = self.source("if (z != 3 || x != 2) surf3Dwrite(tex3D<float>(in, x + .5f, y + .5f, 4.5f - z), out, 4 * x, y, z);")
        report = self.report("run", source, *words, "--history", "1,2,4")
        gaps, = [finding for finding in report["findings"] if finding["id"] == "texels-unwritten"]
        self.assertEqual((gaps["texel"], gaps["slice"], gaps["count"]), ([2, 0], 3, 8))
        fetch, write = report["history"]["accesses"]
        self.assertEqual((fetch["at"], fetch["taps"][0]["slice"], write["at"]), ([1.5, 2.5, 0.5], 0, [4, 2, 4]))
        outside = self.report("run", self.source("surf3Dwrite(1.f, out, 4 * x, y, z + 1);"), *words, status=1)["findings"][0]
        self.assertEqual((outside["id"], outside["line"], outside["slice"]), ("surface-out-of-bounds", 4, 5))

    def test_the_wrong_kind_of_access_is_a_finding(self):
        flat = self.source("surf2Dwrite(tex2D<float>(in, x + .5f, y + .5f), out, 4 * x, y);")
        findings = self.report("run", flat, "--size", "8x8x5", "--format", "r32f", status=1)["findings"]
        self.assertEqual([(finding["id"], finding["line"]) for finding in findings if finding["severity"] == "error"], [("fetch-type-mismatch", 4)])
        self.assertEqual(ids(self.report("run", "--kernel", "blur", "--size", "8x8x5", status=1)["findings"]), ["launch-invalid"])
        self.assertIn("square", self.refusal("--kind", "cubemap", "--size", "8x4x6"))
        self.assertIn("at most 4 levels", self.refusal("--size", "8x4", "--levels", 5))
