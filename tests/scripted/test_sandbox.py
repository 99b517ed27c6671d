"""What a kernel on the CPU device cannot do, and the question where there is no sandbox."""
import json
import os
import re
import shlex
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import harness
from driver import WindowCase
from harness import Case

NO_SECCOMP = """#include <errno.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <unistd.h>
int main(int argc, char** argv) {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(seccomp), 0);
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(EINVAL), SCMP_SYS(prctl), 1, SCMP_A0(SCMP_CMP_EQ, PR_SET_SECCOMP));
    return seccomp_load(filter) || execv(argv[1], argv + 1);
}
"""


def setUpModule():
    if harness.DEVICE != "cpu":
        raise unittest.SkipTest("a GPU has no system calls")


def read_or_nothing(path):
    try:
        return Path(path).read_bytes()
    except OSError:
        return b""


def has_own_filter(task):
    """Beyond any that a container has put on the tests themselves."""
    def filters(folder):
        return int(re.search(rb"Seccomp_filters:\s*(\d+)", read_or_nothing(f"{folder}/status"))[1])
    return filters(task) > filters("/proc/self")


class Confined(Case):
    def test_a_kernel_cannot_name_the_c_library(self):
        kernel = self.kernel('creat("made", 0600);', preamble="__device__ int creat(const char*, int);\n")
        self.assertIn("not defined", self.report("run", kernel, "--size", "1x1", status=1)["findings"][0]["message"])
        self.assertFalse((self.folder / "made").exists())

    def test_every_thread_that_runs_a_kernel_is_under_the_filter(self):
        with subprocess.Popen([harness.PROGRAM, "run", "--device", "cpu", "--kernel", "blur", "--steps", "1000000"], env=self.environment,
                              stderr=subprocess.DEVNULL, start_new_session=True) as program:
            deadline, threads = time.monotonic() + 60, []
            while time.monotonic() < deadline and not (threads and all(map(has_own_filter, threads))):
                time.sleep(0.1)
                threads = [task for process in self.processes_left() if b"--serve" in read_or_nothing(f"/proc/{process}/cmdline")
                           for task in Path(f"/proc/{process}/task").iterdir()]
            is_confined = bool(threads) and all(map(has_own_filter, threads))
            os.killpg(program.pid, signal.SIGKILL)
        self.assertTrue(is_confined)

    def test_a_workspace_from_elsewhere_needs_no_yes(self):
        self.kernel("surf2Dwrite(7, out, x * 4, y);")
        self.assertEqual(self.output(self.write("theirs.texscope", json.dumps(dict(texscope_workspace=1, kernel="k.cu", size="1x1", format="r32i")))).item(), 7)


class WithoutASandbox(WindowCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        denier, starter = Path(folder.name, "no-seccomp"), Path(folder.name, "texscope")
        subprocess.run(["cc", "-xc", "-", "-lseccomp", "-o", denier], input=NO_SECCOMP, text=True, check=True)
        starter.write_text(f'#!/bin/sh\nexec {shlex.join([str(denier), harness.PROGRAM])} "$@"\n')
        starter.chmod(0o755)
        cls.addClassCleanup(setattr, harness, "PROGRAM", harness.PROGRAM)
        harness.PROGRAM = str(starter)

    def setUp(self):
        super().setUp()
        self.header = self.write("value.h", "#define VALUE 7\n")
        self.source = self.kernel('printf("their code"); surf2Dwrite(VALUE, out, x * 4, y);', preamble='#include "value.h"\n')
        self.workspace = self.write("theirs.texscope", json.dumps(dict(texscope_workspace=1, kernel="k.cu", size="1x1", format="r32i")))

    def test_a_command_stops_unless_the_code_is_trusted_or_the_users_own(self):
        self.assertIn("--trust", self.refusal(self.workspace))
        self.assertIn("--trust", self.call(self.workspace, "--device", "cpu", "--screenshot", "window.png", status=2).stderr)
        self.assertEqual([self.output(self.workspace, "--trust").item(), self.output(self.source, "--size", "1x1", "--format", "r32i").item()], [7, 7])
        # A macro can put code into a built-in.
        self.assertIn("--trust", self.refusal(self.write("macro.texscope", json.dumps(dict(texscope_workspace=1, kernel="copy", defines=["a=b"])))))

    def test_a_yes_covers_every_file_for_as_long_as_none_changes(self):
        self.open(self.workspace)
        state = self.until(lambda state: "consent.yes" in state["items"])
        self.assertNotIn("their code", [entry["text"] for entry in state["log"]])
        self.click("consent.yes")
        self.until(lambda state: "their code" in [entry["text"] for entry in state["log"]])
        self.close()
        self.assertEqual(self.output(self.workspace).item(), 7)
        self.header.write_text("#define VALUE 8\n")
        self.assertIn("--trust", self.refusal(self.workspace))
