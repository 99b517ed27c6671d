"""texscope as `cmake --install` leaves it, and the README's commands."""
import json
import re
import shlex
import shutil
import subprocess
import unittest
from pathlib import Path

import harness
from harness import Case

ROOT = Path(__file__).resolve().parents[2]


def setUpModule():
    if harness.DEVICE != "cpu":
        raise unittest.SkipTest("nothing here depends on the device")


class Installed(Case):
    def setUp(self):
        super().setUp()
        subprocess.run(["cmake", "--install", Path(harness.PROGRAM).parent, "--prefix", self.folder / "prefix"], check=True, capture_output=True)
        # A prefix may be moved, and nothing in it may lead back to where it was.
        self.prefix = (self.folder / "prefix").rename(self.folder / "moved")
        self.addCleanup(setattr, harness, "PROGRAM", harness.PROGRAM)
        harness.PROGRAM = str(self.prefix / "bin/texscope")

    def completions(self, *words):
        script = 'source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _texscope "$1"; echo "${COMPREPLY[@]}"'
        return subprocess.check_output(["bash", "-c", script, "-", self.prefix / "share/bash-completion/completions/texscope", harness.PROGRAM, *words], text=True, cwd=self.folder).split()

    def test_it_draws_the_window_runs_a_kernel_and_plays_a_lesson(self):
        window = self.screenshot("run", self.kernel("surf2Dwrite(uchar4{200, 30, 90, 255}, out, x * 4, y);"))
        self.assertGreater(harness.share_of(window, [200, 30, 90]), 0.05)
        part, = json.loads(self.call("lesson", "surface-height", "--recorded", "--json").stdout)["parts"]
        self.assertTrue(part["broken"]["shows_mistake"])

    def test_the_man_page_and_completion_know_every_command(self):
        commands = re.findall(r"^  (\w+) ", self.call("--help").stdout.split("Subcommands:")[1].split("\n\n")[0], re.MULTILINE)
        self.assertIn("trace", commands)
        self.assertEqual(self.completions(""), [*commands, "moved"])
        self.assertEqual(re.findall(r'^\.TP\n\.BI? "?([a-z]+)', (self.prefix / "share/man/man1/texscope.1").read_text(), re.MULTILINE), commands)
        self.assertEqual(self.completions("trace", "--bu"), ["--budget"])
        before_command = [("--device", "cpu", "ru"), ("--json", "ru"), ("--size", "ru"), ("run", "--json", "ru"), ("--device", "cpu", "run", "--hist")]
        self.assertEqual([self.completions(*words) for words in before_command], [["run"], ["run"], [], [], ["--history"]])
        for options in ([], ["--json"], ["--device", "cpu"]):
            self.assertEqual(self.completions("lesson", *options, "half-t"), ["half-texel"])
        self.write("sharpen.cu", "")
        self.assertEqual(self.completions("s"), ["sample", "sharpen.cu"])
        self.assertEqual([self.completions("run", *words) for words in (("--kernel", "gray"), ("--input", "zon"), ("--allow", "write-c"))], [["gray-scott"], ["zone-plate"], ["write-conflict"]])
        self.assertEqual([self.completions("run", "--filter", "=", "l"), self.completions("run", "--address", "wrap,c")], [["linear"], ["wrap,clamp"]])
        self.assertEqual(len(self.completions("run", "--format", "")), 37)


class Readme(Case):
    def test_its_commands_run(self):
        shutil.copytree(ROOT / "assets/examples", self.folder / "assets/examples")
        shutil.copytree(ROOT / "tests/fixtures/capture-1", self.folder / "my_program.capture")
        lines = re.findall(r"^    build/texscope (.*)$", (ROOT / "README.md").read_text(), re.MULTILINE)
        self.assertGreaterEqual(len(lines), 5)
        for words in (shlex.split(line, comments=True) for line in lines):
            with self.subTest(words):
                if words[0] == "trace":
                    lacks_toolkit = words[-1].endswith(".cu") and not Path(harness.PROGRAM).with_name("libtexscope-recorder.so").exists()
                    self.assertRegex(self.call(*words, status=2).stderr, "CUDA Toolkit" if lacks_toolkit else "my_program.*no such (program|file)")
                elif words[0] in ("run", "sample", "replay"):
                    self.call(*words)
                else:
                    # The example is broken on purpose.
                    window = self.screenshot(*words, status=int(words[0].endswith(".cu")))
                    self.assertGreater(harness.colourful_share(window), 0.05)
