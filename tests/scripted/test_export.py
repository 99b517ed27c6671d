"""texscope export: what it refuses, that its projects build, and that they give a run's texels."""
import ctypes
import json
import os
import re
import shutil
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import harness
from harness import NVCC

APIS = ("runtime", "driver")
needs_nvcc = unittest.skipUnless(NVCC, "no nvcc")

# A file as it sits in a project: nothing but its device code can be exported.
PROJECT_FILE = """#include <vector>
#include "shade.h"
namespace fx {
namespace {
__constant__ float gain;
struct Look { char steps; float2 shift; };
template <class T>
__global__ void tint(cudaTextureObject_t in, cudaTextureObject_t mask, T* out, const float* weights,
                     int w, int h, Look look, int frame, float time) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= w || y >= h) return;
    T c = tex2D<T>(in, x + look.shift.x, y + look.shift.y);
    c.x = shade(c.x) * gain + weights[x % 3] * look.steps;
    c.y += tex2D<float>(mask, x, y) * frame + time + BIAS;
    out[y * w + x] = c;
}
}
}
void elsewhere(std::vector<float>&);
int main() { std::vector<float> v; elsewhere(v); }
"""

RGB_FILE = """__global__ void turn(uchar3* pixels, int w, int h, float2 mouse) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= w || y >= h) return;
    uchar3 p = pixels[y * w + x];
    pixels[y * w + x] = make_uchar3(p.y, p.z, p.x / 2 + (mouse.x < 0));
}
"""


def flags_for_a_partial_stub():
    """Some stubs of libcuda lack its two GL calls. A program that is never run can do without them."""
    stub = Path(NVCC).resolve().parents[1] / "lib64/stubs/libcuda.so"
    return " ".join(f"-Wl,--defsym={name}=main" for name in ("cuGraphicsGLRegisterImage", "cuGLGetDevices_v2")
                    if stub.exists() and name.encode() not in stub.read_bytes())


def driver_library():
    ctypes.CDLL("libcuda.so.1")
    return re.search(r"/\S*/libcuda\.so\S*", Path("/proc/self/maps").read_text()).group()


class ExportCase(harness.Case):
    def export(self, name, *words, status=0):
        return json.loads(self.call("export", name, "--json", *words, status=status).stdout)

    def shell(self, command, folder, status=0, **environment):
        done = subprocess.run(command, shell=isinstance(command, str), cwd=self.folder / folder, timeout=600,
                              env={**os.environ, **environment}, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def project_options(self):
        self.write("a \"$project/shade.h", "const float curve[2] = {0.25f, 0.5f};\n"
                   "__device__ inline float shade(float v) { return v * curve[v > 0.5f]; }\n")
        self.write("a \"$project/tint.cu", PROJECT_FILE)
        self.write("mask ${x};.npy", self.random.random((23, 37), dtype=np.float32))
        return ["--kernel", "a \"$project/tint.cu:tint<float4>", "-D", "BIAS=0.125f", "--format", "rgba32f",
                "--size", "37x23", "--bind", "mask=mask ${x};.npy", "--set", "gain=1.1", "--set", "look.steps=-3",
                "--set", "look.shift=1.5,0.5", "--set", "weights=0.1,0.2,0.7"]

    def rgb_options(self):
        return ["--kernel", self.write("rgb.cu", RGB_FILE), "--format", "rgba8ui", "--size", "37x23",
                "--bind", "pixels=inout"]


@unittest.skipUnless(harness.DEVICE == "cpu", "the same on every device")
class Files(ExportCase):
    def assert_refused(self, named, *words):
        self.assertIn(named, self.export("out", *words, status=2)["error"])
        self.assertFalse((self.folder / "out").exists())

    def test_refusals_write_nothing(self):
        self.assert_refused("vulkan", "--api", "vulkan")
        self.assert_refused("sigmma", "--kernel", "blur", "--set", "sigmma=2")

    def test_a_compile_error_is_a_finding(self):
        report = self.export("out", "--kernel", self.kernel("undeclared();"), status=1)
        self.assertIn("compile-error", [finding["id"] for finding in report["findings"]])
        self.assertFalse((self.folder / "out").exists())

    def test_no_file_is_replaced(self):
        mine = self.write("out/main.cpp", "mine")
        self.assertIn("main.cpp exists", self.export("out", status=2)["error"])
        self.assertEqual(mine.read_text(), "mine")
        mine.unlink()
        (self.folder / "out/module.cu").symlink_to("nowhere")
        self.assertIn("module.cu exists", self.export("out", status=2)["error"])
        self.assertEqual(os.listdir(self.folder / "out"), ["module.cu"])

    def test_own_text_and_input_are_kept_and_the_kernel_never_runs(self):
        kernel = self.kernel("for (;;) surf2Dwrite(tex2D<float>(in, x, y), out, x * 4, y);  // @API@")
        texels = self.random.random((5, 7), dtype=np.float32)
        report = self.export("out", "--kernel", kernel, "--input", self.write("in.npy", texels))
        self.assertEqual(report["files"], sorted(os.listdir(self.folder / "out")))
        self.assertEqual((self.folder / "out/kernel.cu").read_text(), kernel.read_text())
        self.assertEqual((self.folder / "out/input.raw").read_bytes(), texels.tobytes())


@needs_nvcc
@unittest.skipUnless(harness.DEVICE == "cpu" and shutil.which("cmake"), "needs cmake, and no device")
class Builds(ExportCase):
    def build(self, api, *words):
        self.export("out", "--api", api, *words)
        self.shell(["cmake", "-B", "build", "-DCMAKE_CUDA_ARCHITECTURES=90", f"-DCMAKE_CUDA_COMPILER={NVCC}",
                    "-DCMAKE_EXE_LINKER_FLAGS=" + (flags_for_a_partial_stub() if api == "driver" else ""),
                    "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror", "-DCMAKE_CUDA_FLAGS=-Werror all-warnings"], "out")
        self.shell(["cmake", "--build", "build"], "out")
        self.assertTrue((self.folder / "out/build/input.raw").exists())
        main = (self.folder / "out/main.cpp").read_text()
        if api == "runtime":
            self.assertIn("usage", self.shell(["build/example", "--steps", "x"], "out", status=1).stderr)
            return
        self.assertNotRegex(main, r"\bcuda[A-Z]\w+\(")
        module = (self.folder / "out/build/module.fatbin").read_bytes()
        symbols = re.findall(r'(?:cuModuleGetFunction|address_of)\(.*?"(\w+)"', main)
        self.assertTrue(symbols)
        for symbol in symbols:
            self.assertIn(b"\0" + symbol.encode() + b"\0", module)

    def test_built_in_with_the_runtime(self):
        self.build("runtime", "--kernel", "warp", "--format", "rgba16f")

    def test_project_file_with_the_runtime(self):
        self.build("runtime", *self.project_options())

    def test_project_file_with_the_driver(self):
        self.build("driver", *self.project_options())

    def test_integer_rgb_in_place_with_the_driver(self):
        self.build("driver", *self.rgb_options())


@needs_nvcc
@unittest.skipIf(harness.DEVICE == "cpu", "needs a GPU")
@unittest.skipUnless(os.environ.get("DISPLAY"), "needs a display")
class Texels(ExportCase):
    def build_as_the_readme_says(self, name, api, words):
        self.export(name, "--api", api, "--swap", *words)
        line, = re.findall(r"^    (nvcc .*)$", (self.folder / name / "README.md").read_text(), re.MULTILINE)
        self.shell(line, name, PATH=os.path.dirname(NVCC) + os.pathsep + os.environ["PATH"],
                   NVCC_PREPEND_FLAGS="-L..")

    def test_programs_give_the_texels_of_a_run(self):
        set_ups = {f"{kernel}-{texel}": ["--kernel", kernel, "--format", texel, "--size", "67x45"]
                   for kernel in ("warp", "blur") for texel in ("rgba8", "rgba16f", "rgba32f")}
        set_ups["project"] = self.project_options()
        set_ups["rgb"] = self.rgb_options()
        set_ups["shapes"] = ["--kernel", "warp", "--format", "rg16ui", "--size", "67x45",
                             "--output-format", "r32f", "--output-size", "31x50"]
        # Found through -L.. before the toolkit's stub, which may lack the GL calls.
        (self.folder / "libcuda.so").symlink_to(driver_library())
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            builds = {(name, api): pool.submit(self.build_as_the_readme_says, f"{name}-{api}", api, words)
                      for name, words in set_ups.items() for api in APIS}
        for name, words in set_ups.items():
            expected = self.output(*words, "--steps", 3, "--no-check")
            self.assertTrue(expected.any())
            for api in APIS:
                with self.subTest(name=name, api=api):
                    builds[name, api].result()
                    self.shell(["./example", "--steps", "3", "--output", "result.raw"], f"{name}-{api}")
                    np.testing.assert_array_equal(np.fromfile(self.folder / f"{name}-{api}/result.raw", np.uint8),
                                                  np.frombuffer(expected.tobytes(), np.uint8))
