"""texscope replay, on captures from a real GPU."""
import json
import re
import shutil
from pathlib import Path

import numpy as np

import harness
from harness import Case, ids
from made_capture import launches_of, thinned_copy

TESTS = Path(__file__).resolve().parent.parent
CAPTURES = TESTS / "fixtures/captures"


class Replay(Case):
    def replay(self, capture, *words, status=0):
        return self.report("replay", CAPTURES / capture, *words, status=status)

    def copy(self, capture):
        return Path(shutil.copytree(CAPTURES / capture, self.folder / capture))

    def test_every_kind_of_array_comes_out_as_recorded(self):
        """These captures have no PTX, so their kernels are built from their source."""
        for capture, launches in ("array-kinds", 9), ("memory-textures", 1), ("hidden-handles", 2):
            report = self.replay(capture)
            self.assertEqual([(one["equal"], one["code"]) for one in report["replays"]], [(True, "source")] * launches, capture)
            self.assertEqual(report["findings"], [])

    def test_a_capture_of_version_1_replays(self):
        self.assertEqual({one["equal"] for one in self.replay(TESTS / "fixtures/capture-1")["replays"]}, {True})

    def test_recorded_ptx_gives_the_recorded_texels_and_findings(self):
        report = self.replay("images", status=1)
        self.assertEqual([(one["equal"], one["code"]) for one in report["replays"]], [(True, "ptx")] * 8)
        recorded = json.loads(self.call("report", CAPTURES / "images", "--json", status=1).stdout)["findings"]
        places = [{(one["id"], one["line"], one["call"]) for one in findings if "thread" in one and one["id"] != "uninitialized-read"} for findings in (report["findings"], recorded)]
        self.assertGreater(len(places[0]), 4)
        self.assertEqual(*places)

    def test_a_graph_s_kernels_replay_with_their_variables_and_so_do_resource_views(self):
        report = self.replay("graph-and-variables")
        self.assertEqual([(one["kernel"], one["equal"]) for one in report["replays"] if one["kernel"] != "count_launch"], [("shade", True), ("shade", True), ("read_view", True)])
        capture = self.copy("graph-and-variables")
        events = capture / "events.jsonl"
        events.write_text(re.sub(r'("name":"long_table"),"hash":"\w+"', r"\1", events.read_text()))
        self.assertIn("no value for long_table", self.replay(capture, status=1)["replays"][1]["notes"][0])

    def test_handles_are_found_in_structs_and_in_memory(self):
        equal = {one["kernel"]: one["equal"] for one in self.replay("handles", status=1)["replays"]}
        self.assertEqual((equal["from_a_struct"], equal["from_memory"]), (True, True))

    def test_a_result_that_differs_says_where(self):
        capture = self.copy("memory-textures")
        last = [event for event in map(json.loads, (capture / "events.jsonl").read_text().splitlines()) if event.get("event") == "snapshot"][-1]
        path = capture / f"snapshots/{last['hash']}.npy"
        texels = np.load(path)
        self.replay(capture, "--call", last["call"], "--output", "made.npy")
        np.testing.assert_array_equal(np.load(self.folder / "made.npy"), texels)
        texels[1, 2:4] += 0.5
        np.save(path, texels)
        difference, = self.replay(capture, status=1)["replays"][0]["differences"]
        self.assertEqual((difference["count"], difference["texel"], difference["maximum"]), (2, [2, 1], 0.5))
        path.write_bytes(path.read_bytes()[:-4])
        self.assertIn("wrong size", self.replay(capture)["replays"][0]["reason"])

    def test_the_output_is_the_level_that_the_launch_wrote(self):
        self.replay("gallery", "--call", 25, "--output", "made.npy")
        self.assertEqual(np.load(self.folder / "made.npy").shape[:2], (16, 24))

    def test_what_was_thinned_out_is_made_again_and_held_to_its_hash(self):
        self.environment["XDG_CACHE_HOME"] = str(self.folder / "cache")
        for name in "ping-pong-window", "frame-counter", "array-kinds":
            launches = launches_of(CAPTURES / name)
            capture = thinned_copy(CAPTURES / name, self.folder / name, lambda event: event["call"] in launches and event["when"] == "after")
            self.assertEqual([one["equal"] for one in self.replay(capture)["replays"]], [True] * len(launches), name)
            self.assertEqual([one["equal"] for one in self.replay(capture, "--call", launches[-1])["replays"]], [True], name)
        report = json.loads(self.call("report", self.folder / "frame-counter", "--json").stdout)
        self.assertEqual((report["thinned_count"], ["thinned out" in note for note in report["notes"]]), (3, [True]))

        source, = (self.folder / "frame-counter").glob("sources/**/frame-counter.cu")
        self.write("twice.cu", "__global__ void accumulate(float* sums, unsigned long long frame) { if (threadIdx.x + threadIdx.y == 0) *sums += 2 * frame; }")
        self.replay(self.folder / "frame-counter", "--call", 15, "--kernel", "twice.cu", "--output", "made.npy", "--no-check")
        self.assertEqual(np.load(self.folder / "made.npy").ravel()[:2].tolist(), [1 + 2 + 2 * 3, 1 + 2])
        source.write_text(source.read_text().replace("+= frame", "+= 2 * frame"))
        shutil.rmtree(self.folder / "cache/texscope/launches", ignore_errors=True)
        replays = self.replay(self.folder / "frame-counter", status=1)["replays"]
        self.assertEqual([one["equal"] for one in replays], [True, False, None, None])
        self.assertIn("thinned out at call 13", replays[2]["reason"])

    def test_a_mended_kernel_runs_on_the_recorded_data(self):
        capture, call = CAPTURES / "memory-textures", self.replay("memory-textures")["replays"][0]["call"]
        head = "__global__ void combine(cudaTextureObject_t a, cudaTextureObject_t b, cudaSurfaceObject_t out"
        body = ") { surf2Dwrite(tex1Dfetch<float>(b, threadIdx.x + SHIFT), out, 4 * threadIdx.x, threadIdx.y); }"
        words = ["--call", call, "--kernel", self.write("mine.cu", head + body), "--output", "made.npy"]
        report = self.replay(capture, *words, "-D", "SHIFT=0")
        self.assertEqual((report["replays"][0]["equal"], report["replays"][0]["code"], ids(report["findings"])), (False, "given", []))
        made = np.load(self.folder / "made.npy")[..., 0]
        np.testing.assert_array_equal(np.diff(made), 1)
        self.assertEqual(len(ids(json.loads(self.call("replay", "--device", harness.DEVICE, "--json", capture, *words, "-D", "SHIFT=1").stdout)["findings"])), 1)
        self.write("mine.cu", head + ", int more" + body)
        self.assertIn("takes 4 arguments, and the launch had 3", self.replay(capture, *words, "-D", "SHIFT=0", status=2)["replays"][0]["reason"])

    def test_what_cannot_be_replayed_says_why(self):
        graph, = [one for one in json.loads(self.call("report", CAPTURES / "pointers", "--json", "--calls", status=1).stdout)["calls"] if one.get("kernel") == "graph"]
        self.assertIn("graph", self.replay("pointers", "--call", graph["call"], status=2)["replays"][0]["reason"])
        self.assertIn("call 1 is no launch; the next is call", self.replay("pointers", "--call", 1, status=2)["error"])
        capture = self.copy("memory-textures")
        shutil.rmtree(capture / "sources")
        self.assertIn("--kernel", self.replay(capture, status=2)["replays"][0]["reason"])
