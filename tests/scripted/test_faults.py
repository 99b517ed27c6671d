"""Surviving any kernel. On some GPUs a fault stalls GL afterwards, so these run last, in this order."""
import re
import signal
import time
import unittest

import harness
import traced
from driver import WindowCase
from harness import Case
from test_debugging import COUNTING, alarms, pinned
from test_trace_programs import TraceCase

# Checks would skip a wild access, and there would be nothing to come back from.
REAL_FAULT = ["--no-check"]


class A_InTheWindow(WindowCase):
    def comes_back_from(self, fault, rule, limit, *words, line=1):
        body = f'int v = tex2D<int>(in, x, y); if (v == 2 && x + y == 0) printf("two\\n"); if (v == 4) {{ {fault} }} surf2Dwrite(v + 1, out, x * 4, y);'
        self.open(self.kernel(body), *COUNTING, "--steps", 1, "--timeout", 1, *words)
        self.click("source")
        self.key("ctrl+End")
        self.type("// unsaved")
        self.click("swap_each_step", "step", "step", "step")
        time.sleep(1.1)  # checkpoints are a second apart
        self.move(*self.centre("run"))
        start = time.monotonic()
        self.xdotool("click", 1)
        state = self.until(lambda state: alarms(state) == [(rule, line)])
        print(f"\nback {time.monotonic() - start - limit:.2f} s after {rule} on {harness.DEVICE}")
        self.assertEqual((state["running"], state["steps"], max(pinned(state))), (False, 4, 4))
        self.assertTrue(state["settings"]["edited_text"].endswith("// unsaved") and state["settings"]["swap_each_step"])
        self.assertIn("two", [entry["text"] for entry in state["log"]])
        self.assertEqual(pinned(self.click("reset", "step")), [0, 1])
        self.close()
        self.assertEqual(self.processes_left(), [])

    def test_it_comes_back_from_a_wild_pointer(self):
        self.comes_back_from("*(volatile int*)(size_t)(w * 64) = 1;", "kernel-crashed", 0, *REAL_FAULT)

    def test_variables_and_scratch_memory_come_back_too(self):
        kernel = self.write("k.cu", """__device__ int ones;
__global__ void k(cudaSurfaceObject_t out, int* kept, bool crash) {
    static int tens;
    if (crash) *(volatile int*)64 = 1;
    surf2Dwrite(++ones + 10 * ++tens + 100 * ++kept[0], out, 0, 0);
}""")
        self.open(kernel, "--input", "zero", "--format", "r32i", "--size", "1x1", "--block", "1x1", "--bind", "kept=scratch", "--view", '{"pin": [0, 0]}', "--steps", 1, *REAL_FAULT)
        self.assertEqual(pinned(self.click("step", "step"))[1], 333)
        time.sleep(1.1)  # checkpoints are a second apart
        self.assertEqual(pinned(self.click("step"))[1], 444)
        self.move(*self.centre("parameter.crash"))
        self.xdotool("click", 1)
        self.until(lambda state: alarms(state) == [("kernel-crashed", 2)])
        self.click("parameter.crash")
        after = pinned(self.click("step"))[1]
        self.assertEqual((after % 111, after > 333), (0, True), after)

    def test_it_comes_back_from_a_very_long_loop(self):
        self.comes_back_from("volatile float f = 0; for (long long i = 0; i < 20000000000LL; ++i) f = f * 0.5f + 1; v += f;", "kernel-timeout", 1, line=4)


class B_InRun(Case):
    def survives(self, body, rule, *words, preamble=""):
        kernel = self.kernel(body, preamble=preamble)
        # Compiled and started once, with no thread reaching the fault, so that only the fault is timed.
        self.report("run", kernel, "--size", "1x1", "--set", "w=0", *words)
        start = time.monotonic()
        report = self.report("run", kernel, "--size", "1x1", "--timeout", 1, *words, status=1)
        self.assertLess(time.monotonic() - start, 10)
        self.assertEqual((report["findings"][0]["id"], report["findings"][0]["file"]), (rule, str(kernel)))
        self.assertEqual(self.processes_left(), [])
        return report["findings"][0]["message"]

    def test_wild_pointer(self):
        self.survives("*(volatile int*)(size_t)(w * 64) = 1;", "kernel-crashed")

    def test_stack_overflow(self):
        recursion = "__device__ __noinline__ int deep(int n) { volatile int pad[64]; pad[n & 63] = n; return n ? deep(n - 1) + pad[1] : 0; }\n"
        message = self.survives("surf2Dwrite(deep(w * 100000000), out, 0, 0);", "kernel-crashed", "--format", "r32i", preamble=recursion)
        self.assertIn("stack" if harness.DEVICE == "cpu" else "GPU", message)

    def test_a_very_long_loop(self):
        self.survives("volatile float v = 0; for (long long i = 0; i < 20000000000LL; ++i) v = v * 0.5f + 1; surf2Dwrite(float(v), out, 0, 0);", "kernel-timeout")

    def test_an_unchecked_trap(self):
        self.survives("surf2Dwrite(1u, out, 400, 0);", "kernel-crashed", "--no-check")


@unittest.skipUnless(harness.NVCC, "nvcc is not installed")
class C_Traced(TraceCase):
    def test_each_crash_is_blamed_on_its_launch(self):
        self.record_and_check([each for each in traced.mistakes() if each.faults])

    def test_each_fault_has_its_error_and_ends_cuda(self):
        for kind, error in {"pointer": 700, "misaligned": 716, "surface": 700, "surface-misaligned": 716, "trap": 719, "assert": 710}.items():
            with self.subTest(kind):
                results = re.findall(r"-> (\d+)", traced.untraced(traced.program("misuse"), kind).stdout)
                self.assertEqual(list(map(int, results[:4])), [error, error, error, 0])

    def stopped_at(self, case, status):
        subject = traced.program("stopping")
        _, found = self.trace(subject, case, options=["--wait", "0.2"], status=status)
        return [(each["id"], subject.marks.get(each.get("line"))) for each in found["findings"]]

    def test_a_failed_assert_is_found_at_its_line(self):
        self.assertEqual(self.stopped_at("assert", 1), [("assertion-failed", "assert"), ("kernel-crashed", "assert")])

    def test_a_kernel_that_never_ended_is_found_at_its_loop(self):
        self.assertEqual(self.stopped_at("loop", -signal.SIGTERM), [("kernel-timeout", "loop")])
