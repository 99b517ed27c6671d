"""The rows of docs/performance.md that take whole programs: the window, and tracing.

    programs.py TEXSCOPE [window] [opening] [trace] [checks]      needs DISPLAY; `opening` is for a machine without a GPU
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


with tempfile.TemporaryDirectory() as scratch:
    os.environ["XDG_CONFIG_HOME"] = scratch
    for name in sys.argv[2:]:
        {"window": window, "opening": opening, "trace": trace, "checks": checks}[name](Path(scratch))
