"""`trace` on real programs. Those that fault the GPU are in test_faults."""
import json
import os
import signal
import unittest
from typing import NamedTuple

import numpy as np

import harness
import traced
from harness import Case
from traced import COUNTING, alarms, program, snapshots


class Behaviour(NamedTuple):
    """A way to run a program in tests/traced/behaviour, and how it ends untraced."""
    program: str
    case: str
    last_line: str
    status: int = 0
    feed: str = ""
    signal_when_ready: int = None
    alarms: tuple = ()


OTHER_MEMORY = ["pinned", "driver-pinned", "registered", "imported", "pieces"]
BEHAVIOURS = [
    Behaviour("process", "child", "sum 560"),
    Behaviour("process", "echo", "two", feed="one\ntwo\n"),
    Behaviour("process", "status-3", "sum 560", 3),
    Behaviour("process", "abort", "sum 560", -signal.SIGABRT),
    Behaviour("process", "segv", "sum 560", -signal.SIGSEGV),
    Behaviour("process", "kill", "sum 560", -signal.SIGKILL),
    Behaviour("process", "handler", "sum 560", signal_when_ready=signal.SIGTERM),
    Behaviour("process", "handler", "sum 560", signal_when_ready=signal.SIGINT),
    Behaviour("errors", "last-error", "taken again: cudaSuccess", 4, alarms=(("cuda-call-failed", "error"),)),
    Behaviour("errors", "poll", "sum 560"),
    Behaviour("errors", "printf", "from the kernel"),
    Behaviour("gl-errors", "", "heard 1, error 0x500"),
    Behaviour("streams", "threads", "sum 3088"),
    Behaviour("streams", "graph", "sum 720"),
    Behaviour("streams", "spin", "released"),
    *(Behaviour("idioms", case, "done") for case in ("races", "look-alikes", "rounding", "graph", "function-pointers")),
    Behaviour("idioms", "variables", "managed 6"),
    Behaviour("libraries", "", "done"),
    Behaviour("per-thread-stream", "", "sum 720"),
    Behaviour("memory", "reset", "sum 592"),
    Behaviour("memory", "managed", "sum 2112"),
    Behaviour("memory", "async", "sum 2112"),
    *(Behaviour("other-memory", case, "sum 1056") for case in OTHER_MEMORY),
]


def setUpModule():
    if not harness.NVCC:
        raise unittest.SkipTest("nvcc is not installed")
    if traced.on_cpu():
        os.environ["DISPLAY"] = harness.start_display(unittest.addModuleCleanup)
    traced.build_all([traced.Program(source) for source in traced.SOURCES.glob("*/*.cu") if source.name != "kernel.cu"] + traced.twins())


class TraceCase(Case, traced.CaptureChecks):
    def trace(self, traced_program, *arguments, options=(), status=0):
        """The capture's folder and its report."""
        capture = self.folder / f"capture-{len(list(self.folder.iterdir()))}"
        done = traced.trace(harness.PROGRAM, traced_program, capture, *arguments, options=options)
        self.assertEqual(done.returncode, status, done.stderr)
        return capture, traced.report(harness.PROGRAM, capture, "--calls")

    def record_and_check(self, programs):
        def record(each):
            return None if each.obstacle() else traced.record(harness.PROGRAM, each, self.folder / each.name)

        self.assertTrue(programs)
        for each, result in zip(programs, traced.in_parallel(record, programs)):
            with self.subTest(each.name):
                if result is None:
                    self.skipTest(each.obstacle())
                if isinstance(result, traced.Failure):
                    raise result
                done, found = result
                self.check(each, self.folder / each.name, found)
                rule, severity = each.header("expect") if each.is_broken else (None, None)
                self.assertEqual(done.returncode, int(severity == "error"), done.stderr)
                if rule:
                    self.assertIn(f"[{rule}]", done.stderr)


class Recordings(TraceCase):
    def test_each_mistake_is_found_at_its_line(self):
        self.record_and_check([each for each in traced.mistakes() if not each.faults])

    def test_no_twin_has_a_finding(self):
        self.record_and_check(traced.twins())

    def test_correct_programs_have_the_predicted_texels_and_no_alarm(self):
        self.record_and_check(traced.correct_programs())

    def test_without_debug_information_a_finding_has_a_call_but_no_line(self):
        _, found = self.trace(program("tex-linear-integer", debug_information=False), status=1)
        [finding] = found["findings"]
        self.assertEqual((finding["id"], finding.get("line")), ("sampler-invalid", None))
        self.assertEqual(found["calls"][finding["call"] - 1]["name"], "cudaCreateTextureObject")

    def test_large_resources_are_read_whole(self):
        capture, found = self.trace(program("memory"), "large")
        numbers = np.arange(2000 * 1500, dtype=np.int32)
        for expected in (numbers.reshape(1500, 2000, 1), numbers.reshape(5, 300, 2000, 1), numbers.view(np.uint8)):
            self.assert_among(expected, snapshots(capture, found))

    def test_all_memory_that_a_kernel_reaches_has_snapshots_until_it_is_freed(self):
        for case in OTHER_MEMORY:
            with self.subTest(case):
                capture, found = self.trace(program("other-memory"), case)
                doubled = (2 * COUNTING).astype(np.float32).tobytes()
                self.assertTrue(any(doubled in each.tobytes() for each in snapshots(capture, found, "memory")))
                self.assertEqual(found["findings"], [])
                self.assertEqual([each for each in found["resources"] if each["kind"] == "memory" and not each.get("ended")], [])

    def test_a_long_run_stores_each_content_once(self):
        capture, found = self.trace(program("many-calls"), 2000)
        self.assertEqual((found["launch_count"], found["findings"]), (500, []))
        self.assertIn(len(list(capture.glob("snapshots/*"))), (17, 18))  # 16 fills, the upload, perhaps the unset array


class Behaviours(TraceCase):
    def test_programs_behave_as_they_do_untraced(self):
        def run_both_ways(behaviour):
            subject, capture = program(behaviour.program), self.folder / str(BEHAVIOURS.index(behaviour))
            how = {"feed": behaviour.feed, "signal_when_ready": behaviour.signal_when_ready}
            return (traced.untraced(subject, behaviour.case, **how),
                    traced.trace(harness.PROGRAM, subject, capture, behaviour.case, **how),
                    traced.report(harness.PROGRAM, capture))

        for behaviour, result in zip(BEHAVIOURS, traced.in_parallel(run_both_ways, BEHAVIOURS)):
            with self.subTest(behaviour):
                if isinstance(result, traced.Failure):
                    raise result
                alone, watched, found = result
                self.assertEqual((alone.returncode, alone.stdout.splitlines()[-1:]), (behaviour.status, [behaviour.last_line]), alone.stderr)
                self.assertEqual((watched.returncode, watched.stdout), (alone.returncode, alone.stdout), watched.stderr)
                self.assertEqual(alarms(found["findings"]), list(behaviour.alarms))
                self.assertGreater(found["launch_count"], 0)

    def test_misuse_fails_as_on_the_recorded_gpu(self):
        recorded = (traced.ROOT / "tests/hardware/misuse.txt").read_text().splitlines()
        self.assertEqual(traced.untraced(program("misuse")).stdout.splitlines(), recorded)

    def test_a_killed_program_leaves_all_that_it_did(self):
        capture, found = self.trace(program("process"), "kill", status=-signal.SIGKILL)
        self.assertEqual((found["signal"], found["launch_count"]), (signal.SIGKILL, 1))
        self.assert_among(COUNTING + 1, snapshots(capture, found))

    def test_a_child_is_recorded_as_a_process_of_its_own(self):
        _, found = self.trace(program("process"), "child")
        parent, child, parent_again = (call["process"] for call in found["calls"] if call.get("kernel"))
        self.assertEqual(parent, parent_again)
        self.assertNotEqual(parent, child)

    def test_each_thread_has_its_calls_and_its_texels(self):
        capture, found = self.trace(program("streams"), "threads")
        self.assertEqual(len({call["thread"] for call in found["calls"] if call.get("kernel")}), 4)
        for amount in range(1, 5):
            self.assert_among(COUNTING + 20 * amount, snapshots(capture, found, when=None))

    def test_graph_launches_without_checks_are_marked_as_unobserved(self):
        _, found = self.trace(program("streams"), "graph", options=["--no-check"])
        self.assertEqual([bool(call.get("unobserved")) for call in found["calls"] if call["name"] == "cudaGraphLaunch"], [True] * 3)

    def test_a_program_that_never_uses_cuda_is_called_that(self):
        done = self.call("trace", "--device", harness.DEVICE, "-o", "capture", "--", "echo", "hello")
        self.assertEqual(done.stdout, "hello\n")
        self.assertRegex(done.stderr, "never used CUDA|did not use CUDA")


class Options(TraceCase):
    def kernels_with_snapshots(self, *options):
        _, found = self.trace(program("gallery"), options=options)
        self.assertEqual((found["launch_count"], alarms(found["findings"])), (7, []))
        return [call["kernel"].split("(")[0] for call in found["calls"] if call.get("kernel") and call.get("changed")]

    def test_launches_are_chosen_by_range(self):
        self.assertEqual(self.kernels_with_snapshots("--launches", "2-4"), ["blur_disc", "luminance", "distance_field"])

    def test_launches_are_chosen_by_kernel(self):
        self.assertEqual(self.kernels_with_snapshots("--kernel", "shrink"), ["shrink"] * 3)

    def test_calls_go_on_being_recorded_without_snapshots(self):
        _, whole = self.trace(program("gallery"))
        for options, most_bytes, reached in ((["--calls-only"], 0, False), (["--budget", "64K"], 65536, True)):
            with self.subTest(options):
                capture, found = self.trace(program("gallery"), options=options)
                self.assertEqual([call["name"] for call in found["calls"]], [call["name"] for call in whole["calls"]])
                self.assertEqual((found["budget_reached"] or found["thinned_count"] > 0, found["snapshot_count"] > 0, alarms(found["findings"])), (reached, reached, []))
                self.assertLessEqual(sum(file.stat().st_size for file in capture.glob("snapshots/*")), most_bytes)

    def test_a_long_run_keeps_its_last_texels_and_replays_the_rest(self):
        capture, found = self.trace(program("long-run"), options=["--budget", "256K"])
        self.assertEqual((found["budget_reached"], found["thinned_count"] > 400), (False, True))
        self.assertLessEqual(sum(file.stat().st_size for file in capture.glob("snapshots/*")), 256 << 10)
        [memory] = [resource for resource in found["resources"] if resource["snapshots"]]
        self.assertTrue(memory["snapshots"][-1]["file"].endswith(".npy.zst"))
        self.report("replay", capture, "--call", memory["snapshots"][-1]["call"], "--output", "last.npy")
        self.assertEqual(set(np.load(self.folder / "last.npy").ravel()), {500})
        thinned = [snapshot["call"] for snapshot in memory["snapshots"] if snapshot.get("thinned")]
        self.assertTrue(self.report("replay", capture, "--call", thinned[len(thinned) // 2])["replays"][0]["equal"])

    def test_a_long_run_on_large_memory_is_read_at_its_mistake_and_its_end(self):
        for ending in "free", "exit":
            with self.subTest(ending):
                capture, found = self.trace(program("large-run"), ending, options=["--budget", "130M"], status=1)
                [memory] = [resource for resource in found["resources"] if resource["snapshots"]]
                self.assertLess(len(memory["snapshots"]), 50)
                self.assertIn(found["findings"][0]["call"], [snapshot["call"] for snapshot in memory["snapshots"]])
                self.assertEqual(memory["snapshots"][-1]["call"], found["findings"][0]["call"] + 100)
                self.assertEqual(traced.load_snapshot(capture / memory["snapshots"][-1]["file"]).view(np.float32)[0], 200)

    def test_host_code_is_copied_only_on_request(self):
        subject = program("memory-textures")
        capture, _ = self.trace(subject)
        [copy] = capture.glob("sources/**/memory-textures.cu")
        self.assertIn("tex1Dfetch<float>(linear, x)", copy.read_text())
        self.assertNotIn("cudaMalloc", copy.read_text())
        self.assertIn("cudaMallocPitch(&rows", (capture / "events.jsonl").read_text())
        subject = program("input-surface")
        capture, _ = self.trace(subject, options=["--all-sources"])
        self.assertEqual([copy.read_text() for copy in capture.glob("sources/**/input-surface.cu")], [subject.source.read_text()])
        capture, _ = self.trace(subject, options=["--no-sources"])
        self.assertEqual(list(capture.glob("sources/*")), [])

    def test_an_allowed_error_does_not_fail_the_run(self):
        _, found = self.trace(program("tex-linear-integer"), options=["--allow", "sampler-invalid"], status=0)
        self.assertEqual(found["status"], 0)

    def test_json_has_standard_output_to_itself(self):
        done = traced.trace(harness.PROGRAM, program("process"), self.folder / "capture", "work", options=["--json"])
        self.assertEqual((done.returncode, json.loads(done.stdout)["launch_count"]), (0, 1))
        self.assertIn("sum 560", done.stderr)
