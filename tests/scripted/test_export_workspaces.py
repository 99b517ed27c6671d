"""Exported passes and kinds of texture: built as their README says, run, and held to the texels of `run`."""
import json
import os
import re
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import harness
import traced
from harness import NVCC, ids
from test_export import ExportCase, driver_library

EXAMPLES = Path(__file__).resolve().parents[2] / "assets/examples"
PLACE = """#define PLACE int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y; \\
    [[maybe_unused]] int z = blockIdx.z * blockDim.z + threadIdx.z; if (x >= w || y >= h) return;
typedef cudaTextureObject_t Tex;
"""

# Each fetch lies between texels, and some outside, so that every field of a sampler shows.
KINDS = PLACE + """
__global__ void fetch(Tex line, Tex lines, Tex volume, Tex planes, Tex cube, Tex cubes, Tex flat, Tex pyramid, Tex plain,
                      Tex signs, cudaSurfaceObject_t out, int w, int h) {
    PLACE
    const float u = x * 0.125f - 0.25f, v = y * 0.25f - 0.375f;
    const float values[] = {
        tex1D<float>(line, u), tex1DLayered<float>(lines, u, y % 3), tex3D<float>(volume, u, v, u + v),
        tex2DLayered<float>(planes, u, v, x % 3), texCubemap<float>(cube, u, v, 1), texCubemapLayered<float>(cubes, -1, u, v, x % 2),
        tex2D<float>(flat, u, v), tex2DGrad<float>(pyramid, u, v, make_float2(x * 0.1f, 0), make_float2(0, y * 0.05f)), tex1Dfetch<float>(plain, y * 5 + x % 5),
        tex2D<float>(signs, u, v), tex3DLod<float>(volume, u, v, u + v, x % 3), texCubemapLayeredLod<float>(cubes, v, 1, u, 1, 1)};
    for (int i = 0; i < 12; ++i) surf2DLayeredwrite(values[i], out, 4 * x, y, i);
}
__global__ void paint(cudaSurfaceObject_t out, int w, int h, int frame) {
    PLACE
    surf3Dwrite((unsigned char)(x * 37 + y * 11 + z * 71 + frame), out, x, y, z);
}
__global__ void paint_halves(cudaSurfaceObject_t out, int w, int h) { PLACE surf2Dwrite((unsigned short)(0x3c00 + 37 * x + 91 * y), out, 2 * x, y); }
__global__ void through_pointers(const float* planes, float* plain, int w, int h) { PLACE plain[y * w + x] += planes[y * w + x + 40]; }
"""

STATE = PLACE + """
#include <cuda_fp16.h>
__constant__ float gain = 1;
namespace { __device__ float total; }
__device__ float2 fmaxf(float2 a, float b) { return make_float2(fmaxf(a.x, b), fmaxf(a.y, b)); }
struct __attribute__((packed)) Packed { char tag; float bias; };
__global__ void count(Tex in, int* tally, int w, int h) {
    PLACE
    if (x + y == 0) total += gain * tex2D<float>(in, 0.5f, 0.5f) + BONUS, tally[1] += 3;
}
__global__ void report(Tex input, cudaSurfaceObject_t output, int* tally, int w, int h, Packed packed, __half time) {
    PLACE
    const float2 least = fmaxf(make_float2(tex2D<float>(input, x + 0.5f, y + 0.5f), total), 0.25f);
    surf2Dwrite(least.x + least.y + tally[1] * gain + packed.bias + __half2float(time), output, 4 * x, y);
}
"""
OTHER = PLACE + """
__device__ float total = 5;
extern "C" __global__ void count(float* texels, int w, int h) { PLACE texels[y * w + x] += total; }
"""


def setUpModule():
    if not NVCC:
        raise unittest.SkipTest("no nvcc")
    if traced.on_cpu():
        os.environ["DISPLAY"] = harness.start_display(unittest.addModuleCleanup)


class ProgramCase(ExportCase):
    def build(self, name, words, options):
        # A GPU's machine may have no display.
        self.export(name, *words, *options, *["--no-window"] * (not os.environ.get("DISPLAY") and "--no-window" not in options))
        line, = re.findall(r"^    (nvcc .*)$", (self.folder / name / "README.md").read_text(), re.MULTILINE)
        line = line.replace("-o example", "-o example -Xcompiler -Wall,-Wextra,-Werror")
        if traced.on_cpu():
            line = line.replace("-arch=native", "-arch=compute_90 -cudart shared")
            stubs = Path(NVCC).resolve().parents[1] / "lib64/stubs"
            line = line.replace("-lcuda", f"-L{stubs} -lcuda")
        else:
            # Found before the toolkit's stub, which may lack the GL calls.
            (self.folder / name / "libcuda.so").symlink_to(driver_library())
            line = line.replace("-lcuda", "-L. -lcuda")
        self.shell(line, name, PATH=os.path.dirname(NVCC) + os.pathsep + os.environ["PATH"])

    def compare(self, name, words, options, saved, steps):
        self.build(name, words, options)

        def results(prefix):
            return ["--steps", str(steps), "--output", f"{prefix}result.raw", *(f for i, one in enumerate(saved) for f in ("--save", f"{one}={prefix}{i}.raw"))]
        self.report("run", *words, "--no-check", *results(f"{name}/run-"))
        if traced.on_cpu():
            done = self.shell([harness.PROGRAM, "trace", "--device", "cpu", "--json", "--no-check", "-o", "capture", "--", "./example", *results("")], name)
            self.assertEqual(ids(json.loads(done.stdout)["findings"]), [])
        else:
            self.shell(["./example", *results("")], name)
        for file, texture in zip(["result", *range(len(saved))], ["the result", *saved]):
            expected = np.fromfile(self.folder / name / f"run-{file}.raw", np.uint8)
            self.assertGreater(len(set(expected)), 2, texture)
            np.testing.assert_array_equal(np.fromfile(self.folder / name / f"{file}.raw", np.uint8), expected, texture)

    def assert_same_texels(self, **programs):
        """Each is the options of `run`, further ones of `export`, the textures to save, and the steps."""
        with ThreadPoolExecutor(traced.WORKERS) as pool:
            comparisons = {name: pool.submit(self.compare, name, *program) for name, program in programs.items()}
        for name, comparison in comparisons.items():
            with self.subTest(name):
                comparison.result()

    def workspace(self, passes, **keys):
        return self.write("w.texscope", json.dumps(dict(texscope_workspace=2, passes=passes, **keys)))


class Programs(ProgramCase):
    def test_the_examples(self):
        self.assert_same_texels(
            fluids=([EXAMPLES / "fluids.texscope", "--size", "40x24"], [], ["velocity", "velocity2", "pressure", "input"], 3),
            bloom=([EXAMPLES / "bloom.texscope", "--size", "67x45", "--set", "threshold=0.25"], ["--no-window"], ["eighth"], 1),
            raycast=([EXAMPLES / "raycast.texscope", "--size", "20x18x16", "--output-size", "31x27"], [], [], 2))
        self.assertEqual((self.folder / "fluids/kernel.cu").read_text(), (EXAMPLES / "fluids.cu").read_text())
        self.assertNotRegex((self.folder / "bloom/main.cpp").read_text(), r"\bGL|glfw")

    def test_every_kind_of_texture(self):
        def texels(name, kind, *shape, **keys):
            self.write(f"{name}.npy", self.random.random((*shape, 1), dtype=np.float32))
            return name, dict(input=f"{name}.npy", kind=kind, **keys)
        resources = dict([
            texels("line", "1d", 1, 9), texels("lines", "1d-layered", 3, 9), texels("planes", "layered", 3, 5, 7), texels("cube", "cubemap", 6, 4, 4),
            texels("cubes", "cubemap-layered", 12, 4, 4, levels=2), texels("plain", "linear", 8, 5), texels("signs", "2d", 5, 7, format="r8_snorm")],
            volume=dict(size="7x6x5", format="r8", levels="all"), pyramid=dict(size="13x6", format="r16f", levels=3))
        self.write("in.npy", self.random.random((5, 7), dtype=np.float32))
        self.write("kinds.cu", KINDS)
        own = dict(filter="linear", normalized=True)
        path = self.workspace(
            [dict(kernel="kinds.cu", entry="paint", writes="volume"), dict(kernel="kinds.cu", entry="paint_halves", writes="pyramid"),
             dict(kernel="kinds.cu", entry="through_pointers", reads="planes", writes="plain", block="4x4"),
             dict(kernel="kinds.cu", entry="fetch", bind=dict({name: name for name in resources}, flat="input"), grid="1x1",
                  samplers=dict(volume=dict(own, address="wrap,mirror,border", border=0.5, read_mode="normalized"), cube=dict(own, seamless=True),
                                pyramid=dict(own, mip_filter="linear", level_bias=0.25, level_range="0.5,1.5", anisotropy=4, exact_trilinear=True), flat=dict(address="border", border=3)))],
            input="in.npy", resources=resources, output_size="12x8x12", output_kind="layered", address="mirror", **own)
        program = ([path], [], ["volume", "pyramid", "plain", "cubes"], 2)
        self.assert_same_texels(runtime=program, driver=(program[0], ["--api", "driver"], *program[2:]))

    def test_state_that_passes_share_and_names_that_are_not_identifiers(self):
        self.write("in.npy", self.random.random((5, 7), dtype=np.float32))
        self.write("state.cu", STATE)
        self.write("a \"$folder/state.cu", OTHER)
        odd = "new \"%s\\ é"

        def of_state(entry, bonus, **keys):
            return dict(kernel="state.cu", entry=entry, defines=[f"BONUS={bonus}"], **keys)
        path = self.workspace(
            [of_state("count", 1, set=dict(gain=2, tally="0,10"), repeat=2), of_state("count", 100, name="*/ off\\", enabled=False),
             dict(kernel="a \"$folder/state.cu", name="int main", reads="start", writes=odd, bind=dict(texels="inout")),
             of_state("count", 7, reads=odd, set=dict(gain=3, tally="0,10")),
             of_state("report", 1, reads=odd, set={"tally": "0,10", "packed.bias": 0.5, "packed.tag": 1}, swap=["output", "last"])],
            input="in.npy", resources={odd: {}, "last": {}, "start": dict(input="gradient", size="3x3", format="r8")})
        self.assert_same_texels(state=([path], [], [odd, "output", "last"], 3))
        self.assertIn("the names are", self.shell(["./example", "--save", "none=x.raw"], "state", status=1).stderr)


@unittest.skipUnless(harness.DEVICE == "cpu", "the same on every device")
class Refusals(ProgramCase):
    def assert_refused(self, named, source, *passes, **keys):
        self.write("k.cu", PLACE + source)
        path = self.workspace([dict(one, kernel="k.cu") for one in passes], size="4x4", format="r32f", **keys)
        self.assertIn(named, self.export("out", path, status=2)["error"])
        self.assertFalse((self.folder / "out").exists())

    def test_what_the_program_could_not_do_as_a_run_does(self):
        self.assert_refused("static variable", "__global__ void k(float* out, int w, int h) { PLACE static int calls; out[0] = calls += STEP; }",
                            dict(defines=["STEP=1"]), dict(defines=["STEP=2"]))
        self.assert_refused("table 'sums'", "__global__ void k(float* sums, int w, int h) { PLACE sums[0] += 1; }",
                            dict(set=dict(sums="1,2")), dict(set=dict(sums="3,4")))
        self.assert_refused("input changes", "__global__ void k(float* out, int w, int h) { PLACE out[y * w + x] += 1; }",
                            dict(writes="input"), dict(bind=dict(out="inout")), output_size="8x8")
