"""Findings, comparisons and guesses that must not mislead."""
from numpy.testing import assert_array_equal

from harness import Case, ids

INDEX = "int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;"


class Explanations(Case):
    def test_checks_leave_variables_as_a_plain_run_does(self):
        for preamble, declaration in [("", "static int count = 5;"), ("namespace { __device__ int count = 5; }\n", ""), ("__device__ int count = 5;\n", ""),
                                      ("template <int> __device__ int& kept() { static int value = 5; return value; }\n", "int& count = kept<1>();")]:
            kernel = self.kernel(declaration + " surf2Dwrite(x == 0 ? count++ : 0, out, x * 4, y);", preamble=preamble)
            for words in ([], ["--no-check"], ["--history", "0,0"]):
                with self.subTest(declaration=declaration, words=words):
                    assert_array_equal(self.output(kernel, "--size", "2x1", "--format", "r32i", "--steps", 2, *words).flat, [6, 0])

    def test_a_reference_is_compared_in_the_channels_that_it_has(self):
        kernel = self.kernel("surf2Dwrite(make_uchar4(10, 20 + 3 * x, 30, 0), out, x * 4, y);")
        report = self.report("run", kernel, "--size", "2x1", "--reference", self.write("rgb.ppm", "P3 2 1 255 10 20 30 10 20 30"))
        difference = report["differences"]["reference"]
        self.assertEqual([difference[key] for key in ("count", "channels", "channel", "maximum_levels")], [1, "RGB", "G", 3])

    def test_a_grey_reference_is_compared_with_each_colour(self):
        report = self.report("run", "--input", self.write("in.ppm", "P3 1 1 255 100 100 107"), "--reference", self.write("grey.pgm", "P2 1 1 255 100"))
        self.assertEqual([report["differences"]["reference"][key] for key in ("channel", "maximum_levels")], ["B", 7])

    def test_a_difference_in_eight_bits_is_given_in_levels(self):
        done = self.call("run", "--device", "cpu", "--kernel", "copy", "--input", "zero", "--format", "r8", "--size", "1x1", "--reference", self.write("white.pgm", "P2 1 1 255 255"))
        self.assertRegex(done.stdout + done.stderr, "255 (of 255 )?levels")

    def test_a_sampler_that_nobody_chose_is_named_as_a_guess(self):
        kernel = self.kernel("surf2Dwrite(tex2D<float>(in, x + 0.5f, y + 0.5f), out, x * 4, y);", preamble="void set(cudaTextureDesc& d) { d.filterMode = cudaFilterModeLinear; }\n")
        guesses = [[each for each in self.report("run", kernel, "--format", "r32f", "--size", "4x4", *words)["findings"] if "sampler" in each["message"]]
                   for words in ([], ["--filter", "point"])]
        self.assertEqual(list(map(len, guesses)), [1, 0])
        self.assertIn("--filter linear", guesses[0][0]["hint"])

    def test_one_cause_is_one_finding_with_all_of_its_lines(self):
        fetches = "".join(f"sum += tex2D<float>(in, (x + {dx}.5f) / w, (y + 0.5f) / h);\n" for dx in range(4))
        kernel = self.kernel(f"float sum = 0;\n{fetches}surf2Dwrite(sum, out, x * 4, y);")
        [finding] = [each for each in self.report("run", kernel, "--format", "r32f", "--size", "64x64")["findings"] if each["id"].startswith("fetch-")]
        self.assertEqual([finding["line"]] + [other["line"] for other in finding["other_lines"]], [5, 6, 7, 8])

    def test_a_grid_and_a_block_each_replace_only_their_own_guess(self):
        kernel = self.write("k.cu", "__global__ void k(int* out) { __shared__ int tile[4][16]; tile[threadIdx.y][threadIdx.x] = blockDim.x * 100 + blockDim.y;\n"
                                    "if (threadIdx.x + threadIdx.y + blockIdx.x + blockIdx.y == 0) { out[0] = tile[0][0]; out[1] = gridDim.x * 100 + gridDim.y; } }\n"
                                    "void start() { dim3 threads(16, 4); k<<<dim3(1, 2), threads>>>(0); }")
        shapes = [self.output(kernel, "--size", "2x1", "--format", "r32i", "--grid", "4x3", *words).ravel().tolist() for words in ([], ["--block", "8x2"])]
        self.assertEqual(shapes, [[1604, 403], [802, 403]])

    def test_history_names_the_parameter_that_a_fetch_went_through(self):
        kernel = self.write("k.cu", f"__global__ void k(cudaTextureObject_t a, cudaTextureObject_t b, cudaSurfaceObject_t out) {{ {INDEX}\n"
                                    "float first = tex2D<float>(b, x, y);\nsurf2Dwrite(first + tex2D<float>(a, x, y), out, x * 4, y); }")
        history = self.report("run", kernel, "--size", "16x16", "--format", "r32f", "--bind", "a=input", "--bind", "b=input", "--history", "1,1")["history"]
        self.assertEqual([access["parameter"] for access in history["accesses"]], ["b", "a", "out"])

    def test_an_unset_stride_is_the_cause_of_what_it_brings_about(self):
        kernel = self.write("k.cu", f"__global__ void k(float* out, int w, int h, int s) {{ {INDEX} if (x < w && y < h) out[y * s + x] = 1; }}")
        findings = self.report("run", kernel, "--size", "32x32", "--format", "r32f")["findings"]
        self.assertEqual(ids(each for each in findings if not each.get("caused_by")), ["parameter-unset"])
        self.assertIn("texels-unwritten", ids(findings))

    def test_so_is_an_unset_divisor_or_scale(self):
        for value, effect in [("x / (2 * p * p)", "non-finite-value"), ("tex2D<float>(in, x * p + 0.25f, y * p + 0.25f)", "fetch-coordinate-scale")]:
            kernel = self.write("k.cu", f"__global__ void k(cudaTextureObject_t in, cudaSurfaceObject_t out, float p) {{ {INDEX} surf2Dwrite({value}, out, x * 4, y); }}")
            findings = self.report("run", kernel, "--size", "64x64", "--format", "r32f")["findings"]
            self.assertEqual([(each["id"], each.get("caused_by")) for each in findings if each["severity"] != "note"], [("parameter-unset", None), (effect, "parameter-unset")])
