"""Limits, and machines that are short of memory, disk or rights."""
import json
import os
import resource
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np

import harness
from driver import WindowCase
from harness import Case

FIXTURES = Path(__file__).parent.parent / "fixtures"
WHITE = "surf2Dwrite(uchar4{255, 255, 255, 255}, out, x * 4, y);"
MIB = 1 << 20


def sparse(path, size):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.truncate(size)
    return path


class Shortages(Case):
    def run_after(self, prepare, *words, **more):
        return subprocess.run([harness.PROGRAM, "run", "--device", harness.DEVICE, *map(str, words)], preexec_fn=prepare, stderr=subprocess.PIPE, text=True,
                              cwd=self.folder, env=self.environment, check=False, timeout=120, **more)

    def test_past_a_limit_it_refuses_with_the_reason(self):
        def workspace(name, value):
            return self.write(name + ".texscope", '{"texscope_workspace": 1, "x": ' + value + "}")

        header = "{'descr': '<f4', 'fortran_order': False, 'shape': (30000, 30000, 4), }"
        for words, reason in [(["--size", "32769x1"], "32768"), (["--size", "32768x32768", "--format", "rgba32f"], "4096 MiB"), (["--steps", "1e13"], "1000000000000"),
                              (["--input", sparse(self.folder / "big.raw", 5000 * MIB)], "too large"), ([sparse(self.folder / "big.cu", 17 * MIB)], "16 MiB"),
                              (["--input", self.write("big.npy", b"\x93NUMPY\1\0" + bytes([len(header), 0]) + header.encode())], "too large"),
                              ([workspace("deep", "[" * 100000)], "16 levels"), ([workspace("wide", json.dumps(dict.fromkeys(range(300000))))], "5000 keys"),
                              ([workspace("many", json.dumps([{}] * 300000))], "20000 objects")]:
            with self.subTest(words):
                self.assertIn(reason, self.refusal(*words))
        self.assertEqual(self.report("run", "--kernel", "wide-copy", "--format", "r8", "--block", "268435456x1", status=1)["findings"][0]["id"], "launch-invalid")

    def test_too_little_memory_is_named(self):
        if "libasan" in subprocess.check_output(["ldd", harness.PROGRAM], text=True):
            self.skipTest("AddressSanitizer cannot start under a memory limit")
        done = self.run_after(lambda: resource.setrlimit(resource.RLIMIT_DATA, (1500 * MIB, 1500 * MIB)), "--size", "32768x16384", "--steps", 0)
        self.assertEqual((done.returncode, "not enough memory" in done.stderr), (2, True), done.stderr)

    def test_a_full_disk_is_named(self):
        with open("/dev/full", "w", encoding="utf-8") as full:
            done = self.run_after(None, "--json", "--steps", 0, stdout=full)
        self.assertEqual((done.returncode, "No space left" in done.stderr), (2, True), done.stderr)

    def test_a_full_cache_is_replaced_and_with_a_full_temporary_folder_too_that_is_named(self):
        (self.folder / "tiny").mkdir()
        on_tiny_disk = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=4k none tiny && head -c 4096 /dev/zero > tiny/full && exec "$@"', "-"]
        if subprocess.run([*on_tiny_disk, "true"], cwd=self.folder, stderr=subprocess.DEVNULL, check=False).returncode != 0:
            self.skipTest("a small disk cannot be mounted here")
        for cache, temporary, status, words in [("tiny", "", 0, "1 step"), ("tiny", "tiny", 2, "No space left")]:
            environment = dict(self.environment, XDG_CACHE_HOME=str(self.folder / cache), TMPDIR=str(self.folder / temporary))
            done = subprocess.run([*on_tiny_disk, harness.PROGRAM, "run", "--device", "cpu", "--size", "4x4"], cwd=self.folder, env=environment,
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
            self.assertEqual((done.returncode, words in done.stdout), (status, True), done.stdout)

    def test_a_compiler_that_fails_silently_is_named(self):
        self.environment["TEXSCOPE_CXX"] = "false"
        self.assertIn("false ended with exit status 1", self.refusal())

    def test_a_repeated_key_is_logged_and_a_name_cannot_start_a_line(self):
        workspace = self.write("w.texscope", '{"texscope_workspace": 1, "size": "1x1", "size": "2x2", "SIZE": "4x4"}')
        self.assertEqual(sum("given again" in entry["text"] for entry in self.report("run", workspace, "--steps", 0)["log"]), 2)
        done = self.call("run", self.write("a\nb.cu", "__global__ void k() { nonsense; }"), status=1)
        self.assertIn("a\\x0ab.cu:1: error", done.stdout + done.stderr)

    def test_a_place_that_cannot_be_written_is_refused_before_the_work(self):
        (self.folder / "folder.npy").mkdir()
        for path, reason in [("none/a.npy", "No such file"), ("folder.npy", "is a folder")]:
            self.assertIn(reason, self.refusal("--steps", "1e11", "--output", path))

    def test_the_cache_is_private_shared_safely_and_replaced_if_it_cannot_be_made(self):
        cache = self.folder / "cache/texscope"
        cache.mkdir(parents=True, mode=0o755)
        self.environment["XDG_CACHE_HOME"] = str(cache.parent)
        words = ["run", "--device", harness.DEVICE, self.kernel(WHITE), "--size", "4x4", "--output"]
        both = [subprocess.Popen([harness.PROGRAM, *words, f"{n}.npy"], cwd=self.folder, env=self.environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) for n in (0, 1)]
        self.assertEqual([one.wait() for one in both], [0, 0])
        self.assertEqual(cache.stat().st_mode & 0o777, 0o700)
        self.environment.update(XDG_CACHE_HOME=str(self.write("file", "") / "cache"), TMPDIR=str(self.folder))
        self.call(*words, "2.npy")
        self.assertEqual([np.load(self.folder / f"{n}.npy").min() for n in range(3)], [255] * 3)

    def test_a_mistyped_command_or_option_lists_the_valid_ones(self):
        for words, valid in [(["trce", "--", "./a"], "doctor"), (["rnu"], "export"), (["run", "--formt", "r8"], "--format"), (["trace", "--budge=1", "--", "true"], "--budget"),
                             (["--kernal=blur"], "--kernel"), (["lesson", "half"], "half-texel"), (["export", "a", "--api", "drivr"], "runtime")]:
            with self.subTest(words):
                self.assertIn(valid, self.call(*words, status=2).stderr)

    def test_a_failure_to_start_is_said_once(self):
        self.write("w.texscope", json.dumps(dict(texscope_workspace=1, kernel="blur", input="missing.png")))
        self.write("cut.png", b"\x89PNG\r\n")
        for words, name in [(["w.texscope"], "missing.png"), (["cut.png"], "cut.png"), (["run", "--input", "cut.png"], "cut.png")]:
            with self.subTest(words):
                done = self.call(*words, "--json", "--screenshot", "window.png", status=2)
                self.assertEqual(sum(name in line for line in done.stderr.splitlines()), 1, done.stderr)
                self.assertIn(name, json.loads(done.stdout)["error"])

    def test_an_option_that_cannot_be_followed_is_named(self):
        self.assertIn("--view", self.call("--view", "{", status=2).stderr)
        self.assertIn("absent/state.json", self.call("--state-file", "absent/state.json", status=2).stderr)
        self.environment["CUDA_VISIBLE_DEVICES"] = ""
        self.assertIn("interop transport needs a GPU", self.call("run", "--transport", "interop", "--steps", 0).stderr)

    def test_a_version_1_capture_opens(self):
        report = json.loads(self.call("report", FIXTURES / "capture-1", "--json", "--calls").stdout)
        self.assertEqual((report["notes"], report["findings"], report["status"]), ([], [], 0))
        self.assertEqual([call["kernel"] for call in report["calls"] if "kernel" in call], ["paint", "blur_disc", "luminance", "distance_field"] + ["shrink"] * 3)
        # Call 1 makes the first array, which has no snapshot yet.
        empty, last = (self.screenshot(FIXTURES / "capture-1", *words) for words in (["--call", 1], []))
        self.assertGreater(harness.colourful_share(last), harness.colourful_share(empty) + 0.05)


class Keeping(WindowCase):
    def type_into_source(self, text):
        self.click("source")
        self.key("ctrl+End")
        self.type(text)
        self.until(lambda state: text in state["settings"].get("edited_text", ""))

    def test_a_mistyped_parameter_is_named_with_the_valid_ones(self):
        self.open("--kernel", "blur", "--set", "raduis=1", "--set", "radius=2", "--steps", 1)
        errors = [entry["text"] for entry in self.until()["log"] if entry["severity"] == "error"]
        self.assertEqual(len(errors), 1, errors)
        self.assertRegex(errors[0], "'raduis'.*radius")

    def test_two_windows_keep_each_others_edits(self):
        self.open("--kernel", "invert", "--steps", 1)
        self.type_into_source("// ours")
        # As another window would leave them, closing while this one is open.
        self.write("config/texscope/preferences.json", json.dumps(dict(drafts=dict(sobel=["// shelved", ""]))))
        self.write("config/texscope/last.texscope", json.dumps(dict(texscope_workspace=1, kernel="copy", edited_text="// open")))
        self.close()
        drafts = json.loads((self.folder / "config/texscope/preferences.json").read_text())["drafts"]
        self.assertEqual({name: draft[0] for name, draft in drafts.items()}, dict(sobel="// shelved", copy="// open"))
        self.assertIn("// ours", (self.folder / "config/texscope/last.texscope").read_text())

    def test_edits_outlast_a_kill_and_reverted_ones_do_not(self):
        def kill_and_open():
            self.program.kill()
            self.program.wait()
            self.open("--kernel", "invert", "--steps", 1)
            return self.until()["settings"].get("edited_text", "")

        self.open("--kernel", "invert", "--steps", 1)
        self.type_into_source("// one")
        self.close()
        self.open("--kernel", "invert", "--steps", 1)
        self.type_into_source(" two")
        self.assertIn("// one two", kill_and_open())
        self.click("revert_source")
        self.close()
        self.open("--kernel", "invert", "--steps", 1)
        self.assertEqual(kill_and_open(), "")

    def test_a_refused_workspace_changes_nothing_and_is_not_saved_over(self):
        text = json.dumps(dict(texscope_workspace=1, kernel="blur", input="cut.png", view=dict(running=True, srgb=True)))
        self.write("cut.png", b"\x89PNG\r\n")
        workspace = self.write("w.texscope", text)
        self.open("--kernel", "invert", "--steps", 3)
        before = self.until()
        self.key("ctrl+o")
        after = self.enter("dialog.name", "w.texscope")
        self.assertIn("cut.png", after["log"][-1]["text"])
        self.assertEqual(*([state[key] for key in ("steps", "running", "settings", "view")] for state in (after, before)))
        self.assertIn("dialog.name", self.key("ctrl+s")["items"])
        self.assertEqual(workspace.read_text(), text)

    def test_a_last_workspace_that_does_not_open_is_kept(self):
        self.write("config/texscope/last.texscope", json.dumps(dict(texscope_workspace=1, kernel="blur", input=str(self.write("cut.pgm", "P2 3 1 255 10")))))
        self.open()
        self.until(lambda state: state.get("kernel") == "warp")
        self.write("cut.pgm", "P2 3 1 255 10 20 30")
        self.click("menu.File", "menu.Recent", f"menu.{self.folder}/config/texscope/unopened.texscope")
        self.until(lambda state: state.get("kernel") == "blur" and state["input"]["size"] == [3, 1])

    def test_files_that_have_moved_together_are_found_together(self):
        self.kernel(WHITE, name="moved.cu")
        self.write("away.pgm", "P2 3 1 255 10 20 30")
        self.open(self.write("w.texscope", json.dumps(dict(texscope_workspace=1, kernel="old/moved.cu", input="old/away.pgm", format="rgba8", filter="linear"))))
        self.assertIn("missing.moved.cu", self.until(lambda state: "missing.away.pgm" in state["items"])["items"])
        self.click("missing.away.pgm", "dialog.entry.away.pgm", "dialog.accept")
        state = self.until(lambda state: state.get("kernel") == "k")
        self.assertEqual((state["input"]["size"], state["sampler"]["filter"]), ([3, 1], "linear"))
        self.assertNotIn("missing.without", state["items"])

    def test_a_workspace_opens_without_its_input_and_keeps_the_path(self):
        workspace = self.write("w.texscope", json.dumps(dict(texscope_workspace=1, kernel="blur", input="away.pgm", set=dict(radius=5))))
        self.open(workspace)
        self.assertEqual(self.click("missing.without")["kernel"], "blur")
        self.key("ctrl+s")
        saved = json.loads(workspace.read_text())
        self.assertEqual((saved["input"], str(saved["set"]["radius"]), "view" in saved), ("away.pgm", "5", True))

    def test_saving_a_workspace_keeps_its_comments_aside(self):
        text = '{"texscope_workspace": 1, // why\n"kernel": "copy", "size": "4x4"}'
        self.open(self.write("w.texscope", text))
        for _ in range(2):
            self.key("ctrl+s")
            self.assertEqual((self.folder / "w.texscope.bak").read_text(), text)
        self.assertNotIn("why", (self.folder / "w.texscope").read_text())

    def test_without_a_compiler_the_source_is_still_there(self):
        self.environment["TEXSCOPE_CXX"] = "no-such-compiler"
        self.open(self.kernel(WHITE))
        self.type_into_source("// more")
        self.assertIn(WHITE, self.state["settings"]["edited_text"])

    def test_damaged_settings_are_set_aside(self):
        damaged = [self.write("config/texscope/" + name, '{"drafts": "precious') for name in ("preferences.json", "last.texscope")]
        self.open()
        self.assertEqual(sum("kept it as" in entry["text"] for entry in self.until()["log"]), 2)
        self.close()
        self.assertEqual([Path(f"{path}.damaged").read_text() for path in damaged], ['{"drafts": "precious'] * 2)

    def test_the_window_stays_open_once_if_edits_cannot_be_kept(self):
        self.write("config", "a file, where the folder should be")
        self.open("--kernel", "invert", "--steps", 1)
        self.type_into_source("// ours")
        self.key("ctrl+q")
        self.until(lambda state: "could not be kept" in state["log"][-1]["text"] and "notice" in state["items"])
        self.xdotool("key", "ctrl+q")
        self.assertEqual(self.program.wait(60), 0)

    def test_the_cache_keeps_its_budget_and_a_saved_workspace_outlives_it(self):
        cache = self.folder / "cache/texscope"
        self.environment["XDG_CACHE_HOME"] = str(cache.parent)
        old = [sparse(cache / name, 200 * MIB) for name in ("newer.kernel", "older.kernel", "launches/gone/a.npy", "lesson-gone/a")]
        for days, path in enumerate(old, 2):
            for each in (path, path.parent):
                os.utime(each, (time.time() - days * 86400,) * 2)
        self.open(FIXTURES / "capture-1")
        self.click("replay")
        self.until(lambda state: state["mode"] == "workbench" and state["steps"] == 1)
        self.assertEqual([path.exists() for path in old], [True, False, False, False])
        self.key("ctrl+shift+s")
        self.enter("dialog.name", "kept.texscope")
        self.close()
        before = self.output("kept.texscope")
        shutil.rmtree(cache)
        np.testing.assert_array_equal(self.output("kept.texscope"), before)
