"""The rows of docs/performance.md that take whole programs: the window, and tracing.

    programs.py TEXSCOPE [window] [opening] [trace] [checks] [debugger] [no-gpu]

It needs DISPLAY. `opening` is for a machine without a GPU.
"""
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests/scripted"))
import traced

TEXSCOPE = str(Path(sys.argv[1]).resolve())


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, timeout=120)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return done


def row(work, milliseconds, baseline, its_milliseconds):
    print(f"| {work} | {milliseconds:.3g} ms | {baseline} | {its_milliseconds:.3g} ms | {milliseconds / its_milliseconds:.2f}x |", flush=True)


def timed_frames(frames, *words):
    start = time.monotonic()
    times = json.loads(run(TEXSCOPE, "--window-size", "1280x720", "--time-frames", frames, *words).stdout)
    return times["median_frame_ms"], times["first_frame_at"] - start


def window(folder):
    np.save(folder / "noise.npy", np.random.default_rng(1).random((4096, 4096, 4), np.float32))
    times = [timed_frames(300, "--device", "cuda", "--kernel", "copy", "--input", folder / "noise.npy", "--view",
                          json.dumps({"running": running, "tab": "histogram", "pin": [100, 100]}))[0] for running in (True, False)]
    row("GPU: the whole window, 4096x4096 rgba32f, with checks, statistics and a pin", times[0], "paused but redrawn", times[1])


def processor_seconds(marker):
    """Of the processes whose environment has this in it."""
    ticks = 0
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if marker.encode() in (process / "environ").read_bytes() and int(process.name) != os.getpid():
                ticks += sum(map(int, (process / "stat").read_text().rsplit(")", 1)[1].split()[11:13]))
        except OSError:
            continue
    return ticks / os.sysconf("SC_CLK_TCK")


def opening(folder):
    runs = [timed_frames(90, "--device", "cpu", "--kernel", "warp") for _ in range(4)][1:]
    print(f"opening scene: {1000 / statistics.median(ms for ms, _ in runs):.0f} frames a second; "
          f"first frame after {statistics.median(first for _, first in runs):.2f} s")
    with subprocess.Popen([TEXSCOPE, "--device", "cpu", "--steps", "1"], stderr=subprocess.DEVNULL) as paused:
        time.sleep(3)
        before = processor_seconds(str(folder))
        time.sleep(10)
        print(f"paused: {(processor_seconds(str(folder)) - before) * 10:.1f}% of a core")
        paused.terminate()


def trace(folder):
    def wall_milliseconds(command_for):
        times = []
        for attempt in range(5):
            start = time.monotonic()
            run(*command_for(attempt))
            times.append(1000 * (time.monotonic() - start))
        return statistics.median(times)

    programs = [traced.program("gallery"), traced.program("ping-pong-window")]
    traced.build_all(programs)
    short, loop = (each.command() for each in programs)
    row("GPU: trace of a short program, with snapshots", wall_milliseconds(lambda n: [TEXSCOPE, "trace", "-o", folder / f"short-{n}", "--", *short]),
        "`compute-sanitizer`", wall_milliseconds(lambda _: ["compute-sanitizer", *short]))
    frames = [[float(re.search(r"([\d.]+) ms a frame", run(*prefix, *loop, 1500, 512).stderr)[1])
               for prefix in ([TEXSCOPE, "trace", "--calls-only", "-o", folder / f"loop-{n}", "--"], [])] for n in range(3)]
    with_trace, without = map(statistics.median, zip(*frames))
    row("GPU: a frame of an interop loop of 10 calls, traced with `--calls-only`", with_trace, "untraced", without)


def checks(folder):
    blur = traced.Program(Path(__file__).resolve().parent / "traced_blur.cu").command()

    def timed(*command):
        start = time.monotonic()
        output = run(*command).stdout
        return float(re.search(r"([\d.]+) ms a launch", output)[1]), 1000 * (time.monotonic() - start)

    for kind in ("texture", "pointer"):
        # A budget this small keeps the snapshots out of the time.
        small = [*blur, kind, 8192, 21]
        row(f"GPU: a traced launch of a 3x3 {kind} blur with checks, 8192x8192 floats",
            timed(TEXSCOPE, "trace", "--budget", "1M", "-o", folder / f"small-{kind}", "--", *small)[0], "untraced", timed(*small)[0])
    for kind, launches in (("texture", 2000), ("pointer", 500)):
        work = [*blur, kind, 8192, launches]
        row(f"GPU: the whole trace of {launches} launches of a 3x3 {kind} blur, 8192x8192 floats",
            timed(TEXSCOPE, "trace", "-o", folder / kind, "--", *work)[1], "`compute-sanitizer`", timed("compute-sanitizer", *work)[1])


def state_when(folder, holds):
    deadline = time.monotonic() + 30
    while time.monotonic() < deadline:
        state = json.loads((folder / "state.json").read_text()) if (folder / "state.json").exists() else {}
        if holds(state):
            return state
        time.sleep(0.005)
    sys.exit("the window never got there")


def debugger(folder):
    """With an empty cache, as the first time that a kernel is debugged."""
    long = folder / "long.cu"
    long.write_text("__global__ void k(float* out) {\nfloat sum = 0;\nfor (int i = 0; i < 500000; ++i)\nsum += i % 3;\n*out = sum;\n}\n")
    for name, words in [("blur, 1920x1080", ["--kernel", "blur", "--size", "1920x1080", "--view", '{"pin": [700, 500]}']),
                        ("a thread of a million steps", [long, "--size", "1x1", "--block", "1x1", "--view", '{"pin": [0, 0]}'])]:
        firsts, frames, grids = [], [], []
        for _ in range(3):
            (folder / "state.json").unlink(missing_ok=True)
            window = subprocess.Popen([TEXSCOPE, *words, "--steps", "1", "--window-size", "1280x720", "--state-file", folder / "state.json"],
                                      env={**os.environ, "XDG_CACHE_HOME": tempfile.mkdtemp(dir=folder)}, stderr=subprocess.DEVNULL)
            state_when(folder, lambda state: state.get("settled") and "right.debug" in state["items"])
            run("xdotool", "mousemove", 640, 20, "key", "F11")
            start = time.monotonic()
            step = state_when(folder, lambda state: "step" in state.get("debug", {}))["debug"]["step"]
            firsts.append(time.monotonic() - start)
            state_when(folder, lambda state: state["settled"])
            grids.append(time.monotonic() - start)
            run("xdotool", "keydown", "alt", "key", "bracketleft", "keyup", "alt")
            frames.append(state_when(folder, lambda state, before=step: state["debug"]["step"] != before)["frame_seconds"] * 1000)
            window.terminate()
            window.wait()
        print(f"| {name} | {statistics.median(firsts):.2f} s | {statistics.median(frames):.1f} ms | {statistics.median(grids):.1f} s |", flush=True)


def no_gpu(folder):
    (folder / "empty.cu").write_text("int main() { return cudaFree(0); }\n")
    times = []
    for number in range(6):
        start = time.monotonic()
        run(TEXSCOPE, "trace", "--device", "cpu", "-o", folder / f"empty-{number}", folder / "empty.cu")
        times.append(time.monotonic() - start)
    print(f"| an empty program, traced from its source | {statistics.median(times[1:]):.3f} s | the first time, with its build | {times[0]:.1f} s |")


with tempfile.TemporaryDirectory() as scratch:
    os.environ["XDG_CONFIG_HOME"] = scratch
    for name in sys.argv[2:]:
        {"window": window, "opening": opening, "trace": trace, "checks": checks, "debugger": debugger, "no-gpu": no_gpu}[name](Path(scratch))
