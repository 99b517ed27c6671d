"""Rules about the repository itself."""
import re
import subprocess
import sys
import unittest
from pathlib import Path

import harness

ROOT = Path(__file__).resolve().parents[2]


def setUpModule():
    if harness.DEVICE != "cpu":
        raise unittest.SkipTest("the same on every device")


def layers():
    """Each layer, with itself and all that it links, directly or not."""
    below = {}
    for name, arguments in re.findall(r"^ *texscope_layer\((\w+)([^)]*)\)", (ROOT / "app/CMakeLists.txt").read_text(), re.MULTILINE):
        below[name] = {name}.union(*(below[link] for link in re.findall(r"texscope_(\w+)", arguments) if link in below))
    return below


class Project(unittest.TestCase):
    def test_a_layer_includes_only_what_it_links(self):
        below = layers()
        self.assertEqual(set(below), {path.name for path in (ROOT / "app").iterdir() if path.is_dir()})
        self.assertNotIn("cli", below["ui"])
        self.assertNotIn("trace", below["pipeline"])
        self.assertEqual([(str(path), used) for name in below for path in (ROOT / "app" / name).rglob("*") if path.suffix in (".h", ".cpp")
                          for used in re.findall(r'^#include "(\w+)/', path.read_text(), re.MULTILINE) if used in below and used not in below[name]], [])

    def test_a_suite_that_skips_everything_counts_as_skipped(self):
        done = subprocess.run([sys.executable, "-B", ROOT / "tests/scripted/main.py", harness.PROGRAM, "cpu", "test_trace_checks.Kernels.test_a_cupy_kernel_is_checked"], capture_output=True, check=False)
        self.assertEqual(done.returncode, 77, done.stderr)
