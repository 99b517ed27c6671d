"""Runs scripted tests against a built program:  main.py TEXSCOPE cpu|cuda MODULE[.Class[.test]]..."""
import subprocess
import sys
import unittest
from pathlib import Path

import harness

SKIPPED = 77

harness.PROGRAM, harness.DEVICE = str(Path(sys.argv[1]).resolve()), sys.argv[2]
if harness.DEVICE != "cpu":
    probe = subprocess.run([harness.PROGRAM, "run", "--device", harness.DEVICE, "--steps", "0"],
                           capture_output=True, text=True, check=False)
    if "cannot use cuda" in probe.stderr:
        print(probe.stderr)
        sys.exit(SKIPPED)
unittest.main(module=None, argv=["main.py", *sys.argv[3:]])
