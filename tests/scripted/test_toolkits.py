"""Finding the toolkit, and programs built with others. With CUDA_HOME, all other tests run on any toolkit.

TEXSCOPE_TEST_TOOLKITS lists more toolkits' folders, with colons between them.
"""
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

import harness
import traced
from harness import Case


def setUpModule():
    if not harness.NVCC:
        raise unittest.SkipTest("it needs a toolkit")


def compilers():
    """Each nvcc, with its major version."""
    paths = [harness.NVCC, *(f"{root}/bin/nvcc" for root in os.environ.get("TEXSCOPE_TEST_TOOLKITS", "").split(":") if root)]
    return [(path, int(re.search(r"release (\d+)", subprocess.check_output([path, "--version"], text=True))[1])) for path in paths]


@unittest.skipUnless(harness.DEVICE == "cpu", "the same on every device")
class Environments(Case):
    def setUp(self):
        super().setUp()
        tools = self.folder / "tools"
        tools.mkdir()
        for name in "g++", "gcc":
            (tools / name).symlink_to(shutil.which(name))
        self.environment.update({"PATH": str(tools), "CUDA_HOME": "", "CUDA_PATH": "", "VIRTUAL_ENV": "", "CONDA_PREFIX": ""})

    def toolkit(self, name, place="."):
        self.write(f"{name}/{place}/bin/nvcc", f"#!/bin/sh\necho 'the nvcc of {name}' >&2\nexit 1\n").chmod(0o755)
        return str(self.folder / name)

    def build_error(self):
        return self.call("trace", "--device", "cpu", self.write("main.cu", "int main() {}"), status=2).stderr

    def test_nvcc_is_found_in_the_active_environment_whatever_its_name(self):
        for variable, place in ("CONDA_PREFIX", "."), ("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cu13"):
            with self.subTest(variable):
                self.environment.update({"VIRTUAL_ENV": "", "CONDA_PREFIX": "", variable: self.toolkit(f"[{variable}] *", place)})
                self.assertIn(f"the nvcc of [{variable}]", self.build_error())

    def test_a_toolkit_that_is_too_new_for_the_driver_is_passed_over(self):
        for variable, major in ("CUDA_HOME", 15), ("CONDA_PREFIX", 11):
            self.environment[variable] = self.toolkit(f"cuda-{major}")
            self.write(f"cuda-{major}/lib/libnvrtc.so.{major}", "")
        self.environment["LD_LIBRARY_PATH"] = str(self.folder)
        for driver, chosen in (11080, "cuda-11"), (15000, "cuda-15"):
            subprocess.run(["cc", "-shared", "-xc", "-", "-o", self.folder / "libcuda.so.1"], check=True, text=True,
                           input=f"int cuDriverGetVersion(int* version) {{ *version = {driver}; return 0; }}")
            self.assertIn(f"the nvcc of {chosen}", self.build_error())


class Programs(Case, traced.CaptureChecks):
    def build(self, nvcc, name):
        source = traced.program(name).source
        subprocess.run([nvcc, source, "-g", "-lineinfo", "-w", f"-arch=compute_{traced.architecture()}", "-o", self.folder / name,
                        *["-cudart=shared"] * traced.on_cpu()], check=True)
        return self.folder / name

    def trace(self, binary, *arguments):
        capture = self.folder / "capture"
        shutil.rmtree(capture, ignore_errors=True)
        done = traced.run([harness.PROGRAM, "trace", "--device", harness.DEVICE, "-o", capture, "--", binary, *arguments])
        return done, capture, traced.report(harness.PROGRAM, capture)

    def test_each_runtime_gets_its_own_structs_and_parameters(self):
        for nvcc, major in compilers():
            with self.subTest(major):
                done, _, found = self.trace(self.build(nvcc, "runtime-version"))
                self.assertEqual((done.returncode, done.stdout, traced.alarms(found["findings"])), (0, "", []), done.stderr)

    def test_references_give_a_gpus_bits_and_are_checked(self):
        nvcc = next((path for path, major in compilers() if major == 11), None)
        if not nvcc:
            self.skipTest("it needs CUDA 11")
        binary = self.build(nvcc, "references")
        done, capture, found = self.trace(binary, "fixed")
        self.assertEqual((done.stdout, found["findings"]), ((Path(__file__).parents[1] / "hardware/references.txt").read_text(), []), done.stderr)
        self.assertEqual({each["equal"] for each in self.report("replay", capture)["replays"]}, {True})
        self.check_kernels(traced.program("references"), self.trace(binary)[2]["findings"])
