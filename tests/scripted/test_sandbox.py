"""What a kernel on the CPU device cannot do, and the question where there is no sandbox."""
import json
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

import harness
from driver import WindowCase
from harness import Case

# The front end leaves the C library out, and a weak reference reaches it all the same.
LIBC = "".join(f'static __device__ __attribute__((weakref("{name}"))) int c_{name}(...);\n' for name in "creat open unlink socket fork system kill".split())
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


@unittest.skipIf("ASAN_OPTIONS" in os.environ, "a sanitized worker may open files, for its reports")
class Confined(Case):
    def stopped_by(self, body, preamble=""):
        finding = self.report("run", self.kernel(body, preamble=LIBC + preamble), "--size", "1x1", status=1)["findings"][0]
        self.assertEqual(finding["id"], "kernel-crashed", finding)
        return finding["message"]

    def test_files_sockets_and_processes_are_out_of_reach(self):
        kept = self.write("kept", "text")
        for body, call in [('c_creat("made", 0600);', "creat|openat"), ('c_open("kept", 0);', "open"), ('c_unlink("kept");', "unlink"), ("c_socket(1, 1, 0);", "socket"),
                           ("c_fork();", "clone|fork"), ('c_system("touch made");', "system call"), ("c_kill(0, 0);", "kill")]:
            with self.subTest(body):
                self.assertRegex(self.stopped_by(body), call)
        self.assertEqual((kept.read_text(), (self.folder / "made").exists()), ("text", False))

    def test_code_that_runs_at_loading_is_confined_too(self):
        self.assertRegex(self.stopped_by("early();", '__device__ __attribute__((constructor)) void early() { c_creat("made", 0600); }\n'), "creat|openat")
        self.assertFalse((self.folder / "made").exists())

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
