"""Runs scripted tests against a built program:  main.py TEXSCOPE cpu|cuda MODULE[.Class[.test]]..."""
import subprocess
import sys
import unittest
from pathlib import Path

import harness

SKIPPED = 77


class Result(unittest.TextTestResult):
    """Counts passes, as unittest calls a run that skipped everything a success."""
    passes: int = 0

    def addSuccess(self, test):
        super().addSuccess(test)
        self.passes += 1

    def addSubTest(self, test, subtest, err):
        super().addSubTest(test, subtest, err)
        self.passes += err is None


class Runner(unittest.TextTestRunner):
    resultclass = Result


harness.PROGRAM, harness.DEVICE = str(Path(sys.argv[1]).resolve()), sys.argv[2]
if harness.DEVICE != "cpu":
    probe = subprocess.run([harness.PROGRAM, "run", "--device", harness.DEVICE, "--steps", "0"],
                           capture_output=True, text=True, check=False)
    if "cannot use cuda" in probe.stderr:
        print(probe.stderr)
        sys.exit(SKIPPED)
result = unittest.main(module=None, argv=["main.py", *sys.argv[3:]], exit=False, testRunner=Runner).result
sys.exit(1 if not result.wasSuccessful() else 0 if result.passes > 0 else SKIPPED)
