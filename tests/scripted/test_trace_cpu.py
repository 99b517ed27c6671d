"""`trace` as it is used with no GPU: on sources, in CI, and from the window."""
import json
import os
import subprocess
import unittest

import harness
import traced
from driver import WindowCase
from harness import ids

OVERRUN = """#include <cstdio>
#include "size.h"
__global__ void fill(float* values) { values[threadIdx.x] = 7; }
int main(int count, char** words) {
    float *values, first = 0;
    cudaMalloc(&values, 32 * sizeof(float));
    fill<<<1, THREADS>>>(values);
    cudaMemcpy(&first, values, sizeof first, cudaMemcpyDeviceToHost);
    cudaFree(values);
    printf("%g %s\\n", first, words[count - 1]);
}
"""


def setUpModule():
    if not harness.NVCC or harness.DEVICE != "cpu":
        raise unittest.SkipTest("this needs nvcc, and is about the CPU")


class Sources(harness.Case):
    def trace(self, *words, status=0):
        return self.call("trace", "--device", "cpu", *words, status=status)

    def test_a_source_is_built_again_only_when_it_or_a_header_changes(self):
        self.write("my main.cu", OVERRUN)
        header = self.write("with spaces/size.h", "#define THREADS 32\n")
        os.utime(header, (1, 1))
        os.utime(self.folder / "my main.cu", (1, 1))
        self.environment["XDG_CACHE_HOME"] = str(self.folder / "cache")
        words = ["my main.cu", "-I", "with spaces", "--sarif", "found.sarif", "--", "--json"]
        self.assertEqual(self.trace(*words).stdout, "7 --json\n")
        [program] = self.folder.glob("cache/texscope/program-*/my main")
        built = program.stat().st_mtime_ns
        self.trace(*words)
        self.assertEqual(program.stat().st_mtime_ns, built)
        self.assertEqual(json.loads((self.folder / "found.sarif").read_text())["runs"][0]["results"], [])

        header.write_text("#define THREADS 33\n")
        self.assertIn("my main.cu:3", self.trace(*words, status=1).stderr)
        sarif = json.loads((self.folder / "found.sarif").read_text())
        [result] = sarif["runs"][0]["results"]
        self.assertEqual((sarif["version"], result["ruleId"], result["level"]), ("2.1.0", "buffer-out-of-bounds", "error"))
        self.assertEqual(result["locations"][0]["physicalLocation"],
                         {"artifactLocation": {"uri": "my%20main.cu", "uriBaseId": "SRCROOT"}, "region": {"startLine": 3}})
        self.call("report", "my main-3.capture", "--sarif", "again.sarif", status=1)
        self.assertEqual(json.loads((self.folder / "again.sarif").read_text()), sarif)

    def test_what_cannot_be_built_is_named(self):
        self.write("bad.cu", "int main() { return missing; }")
        self.write("$(touch ran).cu", "int main() {}")
        for words, cause in [(["bad.cu"], "missing"), (["absent.cu"], "no such file"), (["--", "bad.cu"], "before the --"), (["$(touch ran).cu"], "shell")]:
            with self.subTest(words):
                self.assertIn(cause, self.trace(*words, status=2).stderr)
        self.assertEqual([*self.folder.glob("*.capture"), *self.folder.glob("ran")], [])

    def test_a_call_that_is_not_there_is_named(self):
        self.write("dot.cu", "int main() { cudaGraphDebugDotPrint(0, \"graph.dot\", 0); }")
        self.assertIn("cudaGraphDebugDotPrint", self.trace("dot.cu", status=2).stderr)

    def test_a_static_runtime_gets_its_flag_and_a_shared_one_is_replaced_behind_an_rpath(self):
        self.write("main.cu", "int main() { return cudaFree(0); }")
        libraries = os.path.join(os.path.dirname(os.path.realpath(harness.NVCC)), "../lib64")
        for flags, status in [([], 2), (["-cudart=shared", f"-Xlinker=--disable-new-dtags,-rpath,{libraries}"], 0)]:
            subprocess.run([harness.NVCC, "main.cu", *flags], cwd=self.folder, check=True)
            self.assertEqual("-cudart shared" in self.trace("--", "./a.out", status=status).stderr, status == 2)

    def test_code_without_ptx_gets_its_flag(self):
        self.assertIn("code=compute_90", self.trace(traced.SOURCES / "mistakes/no-kernel-image.cu", "-gencode", "arch=compute_75,code=sm_75", status=2).stderr)

    def test_auto_says_when_it_takes_the_cpu(self):
        has_gpu = os.path.exists("/dev/nvidiactl")
        self.assertEqual("on the CPU" in self.call("trace", "--", "true").stderr, not has_gpu)


class Window(WindowCase):
    def test_a_file_with_a_main_is_run_and_the_workbench_gets_its_launch(self):
        self.open(traced.SOURCES / "correct/memory-textures.cu")
        self.click("program.run")
        state = self.until(lambda state: "to_capture" in state["items"] and state.get("steps"))
        self.assertEqual((ids(state["findings"]), state["input"]["size"]), ([], [8, 4]))
        self.assertNotIn("binding-guessed", [finding["id"] for finding in state["findings"]])

    def test_a_failed_build_is_shown_and_the_offer_can_be_declined(self):
        self.open(self.kernel("surf2Dwrite(1u, out, 4 * x, y);", preamble="void elsewhere(); int main() { elsewhere(); }\n"))
        self.click("program.run")
        self.until(lambda state: "program.failure" in state["items"])
        self.assertNotIn("program.run", self.click("program.decline")["items"])
