"""`report` on recorded captures, whole and damaged, and what `trace` refuses. None of it needs a GPU."""
import ctypes
import json
import re
import shutil
import unittest

import numpy as np

import harness
import traced
from harness import Case
from traced import FIXTURES, alarms

once = unittest.skipUnless(harness.DEVICE == "cpu", "the same on every device")


def has_driver():
    try:
        return bool(ctypes.CDLL("libcuda.so.1"))
    except OSError:
        return False


class ReportCase(Case):
    def read(self, capture, *words, status=0):
        return json.loads(self.call("report", capture, "--json", *words, status=status).stdout)


@once
class Fixtures(ReportCase, traced.CaptureChecks):
    def check_all(self, programs):
        self.assertTrue(programs)
        for program in programs:
            with self.subTest(program.name):
                capture = FIXTURES / program.name
                fails = program.is_broken and program.header("expect")[1] == "error"
                self.check(program, capture, self.read(capture, "--calls", status=int(fails)))

    def test_each_mistake_is_found_at_its_line(self):
        self.check_all(traced.mistakes())

    def test_no_twin_has_a_finding(self):
        self.check_all(traced.twins())

    def test_correct_programs_have_the_predicted_texels_and_no_alarm(self):
        self.check_all(traced.correct_programs())

    def test_each_mistake_inside_a_kernel_is_found_at_its_line(self):
        for program in traced.faulty_kernels():
            with self.subTest(program.name):
                self.check(program, FIXTURES / program.name, traced.report(harness.PROGRAM, FIXTURES / program.name))

    def test_a_failing_release_of_the_context_counts_only_at_a_line_of_the_program(self):
        log = (FIXTURES / "gl-map-twice/events.jsonl").read_text().replace('"name":"cudaGraphicsMapResources"', '"name":"cuDevicePrimaryCtxRelease"')
        without_lines = "".join(line for line in log.splitlines(keepends=True) if '"place"' not in line)
        self.assertEqual([len(self.read(self.write(f"{status}/events.jsonl", text).parent, status=status)["findings"]) for status, text in ((1, log), (0, without_lines))], [1, 0])

    def test_every_error_that_ends_cuda_is_one_crash(self):
        log = (FIXTURES / "wild-pointer/events.jsonl").read_text()
        expected = [(each["id"], each.get("line")) for each in self.read(FIXTURES / "wild-pointer", status=1)["findings"]]
        for code in (226, 721):
            changed, count = re.subn(r'(?<=":)700(?=[,}])', str(code), log)
            self.assertGreater(count, 0)
            capture = self.write(f"{code}/events.jsonl", changed).parent
            self.assertEqual([(each["id"], each.get("line")) for each in self.read(capture, status=1)["findings"]], expected)

    def test_no_fixture_names_a_folder_of_the_machine_that_recorded_it(self):
        logs = sorted(FIXTURES.glob("*/events.jsonl"))
        self.assertTrue(logs)
        self.assertEqual([log.parent.name for log in logs if '"/' in log.read_text()], [])


@once
class Output(ReportCase):
    def test_a_finding_reads_like_a_compilers(self):
        done = self.call("report", FIXTURES / "tex-linear-integer", status=1)
        line = traced.program("tex-linear-integer").blamed_line()
        self.assertRegex(done.stdout + done.stderr, rf"tex-linear-integer\.cu:{line}: error: .* \[sampler-invalid\]")

    def test_a_finding_names_its_call(self):
        found = self.read(FIXTURES / "gl-map-twice", "--calls", status=1)
        self.assertEqual([call["call"] for call in found["calls"]], list(range(1, found["call_count"] + 1)))
        finding = found["findings"][0]
        call = found["calls"][finding["call"] - 1]
        self.assertEqual((call["name"], call["line"]), ("cudaGraphicsMapResources", finding["line"]))

    def test_calls_are_listed_only_on_request(self):
        self.assertNotIn("calls", self.read(FIXTURES / "gallery"))
        launches = [call for call in self.read(FIXTURES / "gallery", "--calls")["calls"] if call.get("kernel")]
        self.assertEqual(len(launches), 7)
        for launch, kernel in zip(launches, ["paint", "blur_disc", "luminance", "distance_field"] + ["shrink"] * 3):
            self.assertIn(kernel, launch["kernel"])
            self.assertEqual(len(launch["changed"]), 1, launch)

    def test_allow_silences_one_rule(self):
        capture = FIXTURES / "tex-linear-integer"
        self.assertEqual(self.read(capture, "--allow", "sampler-invalid")["findings"], [])
        self.assertEqual(alarms(self.read(capture, "--allow", "map-state", status=1)["findings"]), [("sampler-invalid", "error")])
        self.assertIn("no-such-rule", self.call("report", capture, "--allow", "no-such-rule", status=2).stderr)


@once
class Damage(ReportCase):
    def setUp(self):
        super().setUp()
        self.capture = self.folder / "capture"
        shutil.copytree(FIXTURES / "hidden-handles", self.capture)
        self.log = self.capture / "events.jsonl"
        self.events = [json.loads(line) for line in self.log.read_text().splitlines()]
        self.whole = self.read(self.capture)

    def store(self, events):
        self.log.write_text("".join(json.dumps(event) + "\n" for event in events))

    def of_kind(self, kind):
        return [event for event in self.events if event.get("event") == kind]

    def refusal_of(self, capture):
        return self.read(capture, status=2)["error"]

    def survives(self):
        """The damage may look like a mistake of the program's, so there may be findings."""
        done = traced.run([harness.PROGRAM, "report", self.capture, "--json", "--calls"], self.environment)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return json.loads(done.stdout)

    def test_a_log_that_ends_within_a_line_keeps_all_before_it(self):
        self.store(self.events[:self.events.index(self.of_kind("call")[-1]) + 1])
        self.log.write_bytes(self.log.read_bytes()[:-10])
        found = self.read(self.capture)
        self.assertEqual(found["call_count"], self.whole["call_count"] - 1)
        self.assertNotIn("status", found)

    def test_garbage_lines_are_passed_over_with_a_note(self):
        lines = self.log.read_bytes().splitlines(keepends=True)
        self.log.write_bytes(b"".join([*lines[:5], b"not JSON\n", b"\xff\0\xfe\n", b"[1, 2]\n", b"[" * 100000 + b"\n", *lines[5:]]))
        found = self.read(self.capture)
        self.assertEqual(found["resources"], self.whole["resources"])
        self.assertGreater(len(found["notes"]), len(self.whole["notes"]))

    def test_unknown_events_and_keys_change_nothing(self):
        header, *rest = [{**event, "from_a_later_version": [1]} for event in self.events]
        self.store([header, {"event": "teleport", "pid": 1}, *rest])
        found = self.read(self.capture)
        for key in ("call_count", "resources", "findings"):
            self.assertEqual(found[key], self.whole[key])

    def test_a_newer_version_is_refused(self):
        self.events[0]["texscope_capture"] = 99
        self.store(self.events)
        self.assertRegex(self.refusal_of(self.capture), "version 99|newer")

    def test_what_is_no_capture_is_refused_by_name(self):
        self.write("empty-log/events.jsonl", "")
        self.write("other-log/events.jsonl", '{"level": "info"}\n')
        self.write("no-log/readme.txt", "")
        for name in ("missing", "empty-log", "other-log", "no-log"):
            with self.subTest(name):
                self.assertIn(name, self.refusal_of(name))

    def test_a_log_that_is_a_link_is_refused(self):
        self.log.rename(self.folder / "outside.jsonl")
        self.log.symlink_to(self.folder / "outside.jsonl")
        self.assertRegex(self.refusal_of(self.capture), "link|regular file")

    def test_a_hash_cannot_lead_out_of_the_folder(self):
        self.write("outside.npy", np.zeros((4, 8, 1), np.float32))
        for snapshot in self.of_kind("snapshot"):
            snapshot["hash"] = "../../outside"
        self.store(self.events)
        found = self.survives()
        self.assertEqual([snapshot for resource in found["resources"] for snapshot in resource["snapshots"]], [])
        self.assertGreater(len(found["notes"]), len(self.whole["notes"]))

    def test_the_rules_need_no_snapshot_files(self):
        shutil.rmtree(self.capture / "snapshots")
        self.assertEqual(self.read(self.capture)["findings"], self.whole["findings"])

    def test_references_to_nothing_are_survived(self):
        def replaced(value, wrong):
            if isinstance(value, list):
                return [replaced(each, wrong) for each in value]
            if not isinstance(value, dict):
                return value
            changes = {key: wrong for key in ("resource", "call", "stack", "target", "parent", "level", "arg") if key in value}
            changes |= {key: [wrong] for key in ("uses", "ends", "maps", "unmaps") if key in value}
            if "id" in value and not {"kind", "event"} & value.keys():  # refers to a resource, and does not define one
                changes["id"] = wrong
            return {key: replaced(each, wrong) for key, each in value.items()} | changes

        for wrong in (10**6, -1, 2**32, 2**64 - 1, 1e300, "seven", None):
            with self.subTest(wrong):
                self.store(replaced(self.events, wrong))
                found = self.survives()
                self.assertLessEqual(found["call_count"], self.whole["call_count"])
                for resource in found["resources"]:
                    self.assertEqual([each for each in resource["snapshots"] if not 1 <= each["call"] <= found["call_count"]], [])

    def test_any_one_line_may_be_lost(self):
        for lost in range(1, len(self.events)):
            with self.subTest(self.events[lost]):
                self.store(self.events[:lost] + self.events[lost + 1:])
                self.assertLessEqual(self.survives()["call_count"], self.whole["call_count"])


@once
class TraceRefusals(Case):
    @unittest.skipIf(has_driver(), "this machine has a driver")
    def test_it_says_that_there_is_no_driver(self):
        self.assertRegex(self.call("trace", "--device", "cuda", "-o", "capture", "--", "true", status=2).stderr, "driver|CUPTI")

    def test_a_missing_program_is_named(self):
        self.assertIn("no-such-program", self.call("trace", "-o", "capture", "--", "./no-such-program", status=2).stderr)

    def test_a_folder_that_is_not_empty_is_left_alone(self):
        kept = self.write("thesis/chapter.txt", "years of work")
        self.assertIn("thesis", self.call("trace", "-o", "thesis", "--", "touch", "ran", status=2).stderr)
        self.assertEqual((list(kept.parent.iterdir()), kept.read_text()), ([kept], "years of work"))
        self.assertFalse((self.folder / "ran").exists())

    def test_a_malformed_option_is_named(self):
        for option, value in (("--launches", "5-2"), ("--launches", "many"), ("--budget", "lots")):
            with self.subTest(option=option, value=value):
                self.assertIn(option, self.call("trace", option, value, "--", "true", status=2).stderr)
