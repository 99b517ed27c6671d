"""The checks inside a traced program's kernels. Those that fault the GPU are in test_faults."""
import os
import subprocess
from pathlib import Path

import harness
import traced
from test_trace_programs import TraceCase, setUpModule
from traced import alarms, program

__all__ = ["setUpModule"]


def inside_kernels(found):
    return [(each["id"], each.get("line")) for each in found["findings"] if "thread" in each]


def unchecked_note(found):
    return " ".join(each["message"] + " " + each["hint"] for each in found["findings"] if each["id"] == "kernel-unchecked")


class Kernels(TraceCase):
    def each_in_parallel(self, work, items):
        for item, result in zip(items, traced.in_parallel(work, items)):
            with self.subTest(item):
                if isinstance(result, traced.Failure):
                    raise result
            if not isinstance(result, traced.Failure):
                yield item, result

    def test_each_mistake_is_found_at_its_line_and_the_program_goes_on(self):
        def record(each):
            return traced.record(harness.PROGRAM, each, self.folder / each.name)

        for each, (done, found) in self.each_in_parallel(record, traced.faulty_kernels()):
            with self.subTest(each.name):
                self.check(each, self.folder / each.name, found)
                self.assertEqual(done.returncode, any(one["severity"] == "error" for one in found["findings"]))

    def test_their_twins_print_the_same_bits_and_raise_no_alarm(self):
        def run_both_ways(each):
            return traced.untraced(each), *traced.record(harness.PROGRAM, each, self.folder / each.name)

        twins = [traced.Program(each.source, fixed=True) for each in [*traced.faulty_kernels(), program("script"), program("numba-script")]]
        for each, (alone, watched, found) in self.each_in_parallel(run_both_ways, [each for each in twins if not each.obstacle()]):
            with self.subTest(each.name):
                self.assertEqual((alone.returncode, watched.returncode, watched.stdout), (0, 0, alone.stdout), watched.stderr)
                self.assertEqual((alarms(found["findings"]), unchecked_note(found)), ([], ""), watched.stderr)
                self.assertEqual({call["checked"] for call in found["calls"] if call.get("kernel", "graph") != "graph" and "unobserved" not in call}, {True})

    def test_a_cupy_kernel_is_checked(self):
        if program("script").obstacle():
            self.skipTest(program("script").obstacle())
        capture = self.folder / "capture"
        traced.trace(harness.PROGRAM, program("script"), capture)
        self.assert_named_at_both_lines(program("script"), capture)

    def test_a_numba_kernel_is_checked(self):
        script = program("numba-script")
        if script.obstacle():
            self.skipTest(script.obstacle())
        traced.trace(harness.PROGRAM, script, self.folder / "capture")
        (line, rule), (launch, _) = script.marks.items()
        [finding] = traced.report(harness.PROGRAM, self.folder / "capture")["findings"]
        self.assertEqual((finding["id"], Path(finding["file"]).name, finding["line"], finding["launched_at"]["line"]), (rule, script.source.name, line, launch))
        self.assertRegex(finding["message"], "^in shift, .* of 'source'")

    def test_a_kernel_with_a_texture_reference_is_checked_and_replayed(self):
        for fixed, printed, found_inside in (True, "10 11 12 13 14 15 16 17", []), (False, "11 12 13 14 15 16 17 0", ["fetch-out-of-range"]):
            with self.subTest(fixed=fixed):
                script, capture = program("driver-references", fixed=fixed), self.folder / str(fixed)
                done, found = traced.record(harness.PROGRAM, script, capture)
                self.assertEqual((traced.untraced(script).stdout.strip(), done.stdout.strip()), (printed, printed), done.stderr)
                self.assertEqual(([rule for rule, _ in inside_kernels(found)], unchecked_note(found)), (found_inside, ""))
                self.assertEqual([each["equal"] for each in self.report("replay", capture)["replays"]], [True])

    def assert_named_at_both_lines(self, script, capture):
        (line, rule), (launch, _) = script.marks.items()
        [finding] = traced.report(harness.PROGRAM, capture)["findings"]
        self.assertEqual((finding["id"], finding["file"], finding["line"]), (rule, str(script.source), line))
        self.assertEqual(finding["launched_at"], {"file": str(script.source), "line": launch})
        [copy] = capture.glob(f"sources/**/{script.source.name}")
        self.assertEqual(copy.read_text().splitlines()[line - 1].split(";")[0], script.source.read_text().splitlines()[line - 1].split(";")[0])
        self.assertNotIn("import", copy.read_text())

    def test_a_script_s_mistake_has_its_lines_whoever_holds_python_s_lock(self):
        for how in "releasing", "holding", "busy":
            with self.subTest(how):
                done = traced.trace(harness.PROGRAM, program("driver-script"), self.folder / how, how)
                self.assertEqual(done.returncode, 1, done.stderr)
                self.assert_named_at_both_lines(program("driver-script"), self.folder / how)
        launch = traced.report(harness.PROGRAM, self.folder / how)["findings"][0]["call"]
        debug = self.report("replay", self.folder / how, "--call", launch - 1, "--debug", "5,0")["debug"]
        self.assertEqual(debug["code"], "source")
        self.assertIn(min(program("driver-script").marks), [step["line"] for step in debug["steps"]])

    def test_ptx_is_found_however_it_is_loaded(self):
        source = program("kernel")
        architecture = traced.architecture()
        shared = ["-shared", "-Xcompiler", "-fPIC", *["-cudart=shared"] * traced.on_cpu()]
        cases = [("file", ["-ptx"]), ("data", ["-ptx"]), ("link", ["-ptx"]), ("library", ["-fatbin"]), ("file", ["-fatbin"]),
                 ("data", ["-fatbin", "-Xfatbin", "-compress=false"]), ("data", ["-fatbin", "--compress-mode=speed"]),
                 ("shared", shared), ("shared", [*shared, "-rdc=true"]), ("shared", [*shared, "-G"]), ("data", ["-cubin"])]

        if "--compress-mode" not in subprocess.check_output([harness.NVCC, "--help"], text=True):
            cases.remove(("data", ["-fatbin", "--compress-mode=speed"]))

        def load(case):
            name = self.folder / str(cases.index(case))
            subprocess.run([harness.NVCC, source.source, f"-arch=sm_{architecture}", *case[1], *["-lineinfo"] * ("-G" not in case[1]), "-o", f"{name}.image"], check=True)
            traced.trace(harness.PROGRAM, program("loader"), name, case[0], f"{name}.image")
            return traced.report(harness.PROGRAM, name), list(name.glob("ptx/*.ptx"))

        for case, (found, kept) in self.each_in_parallel(load, cases):
            with self.subTest(case):
                self.assertEqual(found["status"] != 0, case[1] == ["-cubin"] and traced.on_cpu())
                if found["status"] != 0:
                    self.assertIn("no PTX", " ".join(found["notes"]))
                elif case[1] == ["-cubin"]:
                    self.assertEqual(inside_kernels(found), [])
                    self.assertRegex(unchecked_note(found), f"overrun ran unchecked.*code=compute_{architecture}")
                else:
                    self.assertEqual(inside_kernels(found), [("buffer-out-of-bounds", source.blamed_line())], unchecked_note(found))
                    self.assertEqual([".entry overrun" in each.read_text() for each in kept], [True])

    def test_without_line_information_a_finding_names_the_kernel_and_the_flag(self):
        _, found = self.trace(program("surf-x-in-texels", debug_information=False), status=1)
        self.assertEqual(inside_kernels(found), [("surface-x-not-in-bytes", None)])
        self.assertIn("in fill,", found["findings"][0]["message"])
        self.assertIn("-lineinfo", found["findings"][0]["hint"])

    def test_checks_can_be_turned_off(self):
        for option in ("--no-check", "--calls-only"):
            capture, found = self.trace(program("makes-nan"), options=[option])
            self.assertEqual((inside_kernels(found), unchecked_note(found), list(capture.glob("ptx/*"))), ([], "", []))

    def test_a_kernel_that_cannot_be_checked_is_named(self):
        _, found = self.trace(program("idioms"), "function-pointers")
        self.assertRegex(unchecked_note(found), "^call_by_pointer ran unchecked, as it uses function pointers")
        self.assertEqual([call["checked"] for call in found["calls"] if call.get("kernel")], [False, True])

    def test_a_slow_kernel_is_no_mistake(self):
        _, found = self.trace(program("stopping"), "slow", options=["--wait", "0.05"])
        self.assertEqual((found["findings"], [call["checked"] for call in found["calls"] if call.get("kernel")]), ([], [True]))

    def test_rewritten_kernels_are_cached(self):
        subject = program("makes-nan")

        def cached_after(name):
            traced.run([harness.PROGRAM, "trace", "--device", harness.DEVICE, "-o", self.folder / name, "--", *subject.command()], {**os.environ, "XDG_CACHE_HOME": str(self.folder / "cache")})
            self.assertEqual(len(inside_kernels(traced.report(harness.PROGRAM, self.folder / name))), 1)
            return {each: each.stat().st_ino for each in Path(self.folder / "cache").rglob("*.kernel")}

        first = cached_after("first")
        self.assertEqual((bool(first), cached_after("second")), (True, first))
        for entry in first:
            entry.write_text("damaged")
        self.assertNotIn(b"damaged", [entry.read_bytes() for entry in cached_after("third")])
