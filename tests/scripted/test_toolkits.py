"""Finding the toolkit where conda and pip put it. With CUDA_HOME, the other tests run on any toolkit."""
import shutil
import unittest

import harness
from harness import Case


def setUpModule():
    if harness.DEVICE != "cpu" or not harness.NVCC:
        raise unittest.SkipTest("it needs a toolkit, and no device")


class Environments(Case):
    def test_nvcc_is_found_in_the_active_environment_whatever_its_name(self):
        tools = self.folder / "tools"
        tools.mkdir()
        for name in "g++", "gcc":
            (tools / name).symlink_to(shutil.which(name))
        source = self.write("main.cu", "int main() {}")
        for variable, place in ("CONDA_PREFIX", "bin"), ("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cu13/bin"):
            with self.subTest(variable):
                root = self.folder / f"[{variable}] *"
                (root / place).mkdir(parents=True)
                (root / place / "nvcc").write_text(f"#!/bin/sh\necho the nvcc of {variable} >&2\nexit 1\n")
                (root / place / "nvcc").chmod(0o755)
                self.environment.update({"PATH": str(tools), "CUDA_HOME": "", "CUDA_PATH": "", "VIRTUAL_ENV": "", "CONDA_PREFIX": "", variable: str(root)})
                self.assertIn(f"the nvcc of {variable}", self.call("trace", "--device", "cpu", source, status=2).stderr)
