"""Builds and traces the programs in tests/traced, and knows what their captures must hold."""
import concurrent.futures
import ctypes.util
import functools
import hashlib
import importlib.util
import io
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import harness
from harness import NVCC

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "tests/traced"
FIXTURES = ROOT / "tests/fixtures/captures"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")).resolve() / "texscope-traced"
TIMEOUT = 90
WORKERS = min(len(os.sched_getaffinity(0)), 16)

# By their full names, as a machine without development packages has no others.
LIBRARIES = {"gl": ["libGL.so.1", "libEGL.so.1"], "window": ["libGL.so.1", "libglfw.so.3"],
             "mesa": ["libGL.so.1", "libglfw.so.3"], "vulkan": ["libvulkan.so.1"]}


def on_cpu():
    return harness.DEVICE == "cpu"


@functools.cache
def architecture():
    """As a number, since -arch=native leaves the PTX out."""
    if on_cpu():
        return "90"
    query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
    return subprocess.run(query, capture_output=True, text=True, check=True).stdout.split()[0].replace(".", "")


class Failure(Exception):
    """A program could not be built, or did not end, or was not traced."""


@dataclass(frozen=True)
class Program:
    """A source file, or with `fixed` the correct twin that it holds."""
    source: Path
    fixed: bool = False
    debug_information: bool = True

    @property
    def name(self):
        return self.source.stem + ("-fixed" if self.fixed else "")

    @property
    def is_mistake(self):
        return self.source.parent.name == "mistakes"

    @property
    def is_broken(self):
        return self.is_mistake and not self.fixed

    @property
    def faults(self):
        return self.is_broken and self.header("faults") is not None

    def blamed_line(self, on_mesa=False):
        mark = "// on Mesa" if on_mesa and "// on Mesa" in self.source.read_text() else "// here"
        [line] = [n for n, text in enumerate(self.source.read_text().splitlines(), 1) if text.endswith(mark)]
        return line

    @property
    def marks(self):
        """The number of each line that ends in `// here: WORD`, with that word."""
        lines = enumerate(self.source.read_text().splitlines(), 1)
        return {n: found[1] for n, text in lines if (found := re.search(r"// here: (\S+)$", text))}

    def header(self, key):
        """The words after `// key:`; an empty list for a bare `// key`; None without either."""
        found = re.search(rf"^(?://|#) {key}(?::(.*))?$", self.source.read_text(), re.MULTILINE)
        return found and shlex.split(found[1] or "")

    def needs(self, what):
        return what in (self.header("needs") or [])

    def obstacle(self):
        """Why this machine cannot run it, if it cannot."""
        if on_cpu() and (self.needs("cupy") or self.needs("mesa") or self.needs("vulkan") or self.header("broken-flags")):
            return "it needs NVIDIA's own driver"
        for package in "cupy", "numba":
            if self.needs(package) and not importlib.util.find_spec(package):
                return f"{package} is not installed"
        if self.needs("vulkan") and not ctypes.util.find_library("vulkan"):
            return "there is no Vulkan loader"
        if self.needs("lavapipe") and not list(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json")):
            return "there is no software Vulkan"
        if (self.needs("window") or self.needs("mesa")) and not os.environ.get("DISPLAY"):
            return "there is no display"
        return None

    def environment(self):
        if on_cpu():
            return dict(os.environ)
        if self.needs("mesa") and self.is_broken:
            return {**os.environ, "__GLX_VENDOR_LIBRARY_NAME": "mesa"}
        if self.needs("mesa") or self.needs("window"):
            return {**os.environ, "__GLX_VENDOR_LIBRARY_NAME": "nvidia"}
        return dict(os.environ)

    def compiler_flags(self):
        flags = (self.header("flags") or []) + (self.is_broken and self.header("broken-flags") or [])
        if "-gencode" not in flags:
            # The CPU needs only PTX, and a link of device code more.
            kind = "compute" if on_cpu() and "-rdc=true" not in flags else "sm"
            flags.append("-arch=" + os.environ.get("TEXSCOPE_TEST_ARCH", f"{kind}_{architecture()}"))
        if on_cpu():
            flags.append("-cudart=shared")
        if self.debug_information:
            flags += ["-g", "-lineinfo", "-Xcompiler", f"-fdebug-prefix-map={ROOT}=."]
        for need in self.header("needs") or []:
            flags += [word for library in LIBRARIES.get(need, []) for word in ("-Xlinker", f"-l:{library}")]
        if self.needs("driver"):
            flags += [f"-L{Path(NVCC).resolve().parents[1]}/lib64/stubs", "-lcuda"]
        return tuple(flags)

    def command(self):
        """Builds it if need be. The command is for ROOT as the working directory."""
        if self.source.suffix == ".py":
            return [sys.executable, str(self.source.relative_to(ROOT))] + ["fixed"] * self.fixed
        return [str(build(self.source, self.compiler_flags()))] + ["fixed"] * self.fixed


def program(name, **settings):
    [source] = SOURCES.glob(f"*/{name}.*")
    return Program(source, **settings)


def mistakes():
    return [Program(source) for source in sorted(SOURCES.glob("mistakes/*.cu"))]


def twins():
    return [Program(mistake.source, fixed=True) for mistake in mistakes()]


def faulty_kernels():
    return [Program(source) for source in sorted(SOURCES.glob("kernels/*.cu"))]


def correct_programs():
    """Those that have a fixture."""
    programs = [Program(source) for source in sorted(SOURCES.glob("correct/*.*"))]
    return [each for each in programs if each.header("no-fixture") is None]


@functools.cache
def toolchain():
    """What a binary depends on beside its sources and flags."""
    if not NVCC:
        raise Failure("nvcc is not installed")
    return subprocess.run([NVCC, "--version"], capture_output=True, check=False).stdout


def build(source, flags):
    inputs = [source, *sorted(SOURCES.glob("support/*.h"))]
    key = hashlib.sha256(b"\0".join([toolchain(), repr(flags).encode(), *map(Path.read_bytes, inputs)]))
    binary = CACHE / key.hexdigest()[:24] / source.stem
    if not binary.exists():
        binary.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=binary.parent) as scratch:
            done = subprocess.run([NVCC, source.relative_to(ROOT), "-o", f"{scratch}/built", *flags],
                                  cwd=ROOT, capture_output=True, text=True, check=False)
            if done.returncode != 0:
                raise Failure(f"{source.name} does not build:\n{done.stdout}{done.stderr}")
            os.replace(f"{scratch}/built", binary)
    return binary


def in_parallel(work, items):
    """Each item's result, or the Failure that it raised."""
    def attempt(item):
        try:
            return work(item)
        except Failure as failure:
            return failure
    with concurrent.futures.ThreadPoolExecutor(WORKERS) as pool:
        return list(pool.map(attempt, items))


def build_all(programs):
    """Fills the cache, once for a mistake and its twin. Failures show again when a program is run."""
    if NVCC:
        distinct = {(each.source, each.compiler_flags()): each for each in programs}
        in_parallel(Program.command, distinct.values())


def run(command, environment=None, feed="", signal_when_ready=None):
    """Runs it from ROOT. `signal_when_ready` is sent once it has printed the line "ready".

    SIGINT goes to its whole group, as from a terminal, and any other signal to it alone.
    """
    with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryDirectory() as folder:
        given.write(feed)
        given.seek(0)
        output, errors = Path(folder, "output"), Path(folder, "errors")
        with output.open("w") as output_file, errors.open("w") as errors_file:
            process = subprocess.Popen(list(map(str, command)), cwd=ROOT, env=environment, stdin=given,
                                       stdout=output_file, stderr=errors_file, start_new_session=True)
        for _ in range(10 * TIMEOUT):
            try:
                process.wait(0.1)
            except subprocess.TimeoutExpired:
                if signal_when_ready and "ready\n" in output.read_text(errors="replace"):
                    (os.killpg if signal_when_ready == signal.SIGINT else os.kill)(process.pid, signal_when_ready)
                    signal_when_ready = None
            else:
                return subprocess.CompletedProcess(command, process.returncode, output.read_text(errors="replace"),
                                                   errors.read_text(errors="replace"))
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        raise Failure(f"still running after {TIMEOUT} s:\n{errors.read_text(errors='replace')}")


def untraced(traced, *arguments, **how):
    """On the CPU it still needs texscope's CUDA, which then records and checks nothing."""
    libraries = {"LD_LIBRARY_PATH": str(Path(harness.PROGRAM).parent / "cpu-cuda")} if on_cpu() else {}
    return run([*traced.command(), *arguments], {**traced.environment(), **libraries}, **how)


def trace(texscope, traced, capture, *arguments, options=(), **how):
    command = [texscope, "trace", "--device", "cpu" if on_cpu() else "cuda", "-o", capture, *options, "--", *traced.command(), *arguments]
    return run(command, traced.environment(), **how)


def report(texscope, capture, *options):
    done = run([texscope, "report", capture, "--json", *options])
    if done.returncode not in (0, 1):
        raise Failure(f"report ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return json.loads(done.stdout)


def record(texscope, traced, capture):
    """Traces it as its fixture is traced, and gives the finished process and the report."""
    # The mistakes test the rules about calls, which also have to work for kernels without checks.
    done = trace(texscope, traced, capture, options=["--no-sources"] * traced.is_mistake + ["--no-check"] * traced.is_broken)
    if not (capture / "events.jsonl").exists():
        raise Failure(f"trace ended with {done.returncode} and left no capture:\n{done.stderr}")
    return done, report(texscope, capture, "--calls")


def load_snapshot(path):
    return np.load(io.BytesIO(subprocess.check_output(["zstd", "-dc", path])) if path.suffix == ".zst" else path)


COUNTING = np.arange(1, 33, dtype=np.float32).reshape(4, 8, 1)


def position_codes(*shape):
    """What array-kinds.cu writes to a float array of this shape, which lacks the channel axis."""
    x, y, *z = np.indices(shape)[::-1]
    return (0.5 + x + 10 * y + 100 * sum(z))[..., None].astype(np.float32)


def position_colours(*shape, alpha):
    x, y, *z = np.indices(shape)[::-1]
    return np.stack(np.broadcast_arrays(x, y, sum(z), alpha), axis=-1).astype(np.uint8)


def as_memory(values):
    return np.ascontiguousarray(values).reshape(-1).view(np.uint8)


def alarms(findings):
    return [(finding["id"], finding["severity"]) for finding in findings if finding["severity"] != "note"]


def snapshots(capture, found, kind=None, level=0, when="after"):
    """The texels of those snapshots in the report, resource by resource. None stands for any."""
    return [np.load(capture / snapshot["file"]) for resource in found["resources"] for snapshot in resource["snapshots"]
            if kind in (None, resource["kind"]) and snapshot["level"] == level and when in (None, snapshot["when"])]


class CaptureChecks:
    """For a TestCase: what holds for a fixture and for a fresh recording alike."""

    def check(self, traced, capture, found):
        self.assertEqual(found.get("status"), 0)
        self.assertGreater(found["call_count"], 0)
        self.assertFalse(found["budget_reached"])
        if traced.marks:
            self.check_kernels(traced, found["findings"])
        elif traced.is_broken:
            self.check_mistake(traced, found["findings"], found["gl_renderer"])
        elif traced.fixed:
            self.assertEqual(found["findings"], [])
        else:
            self.assertEqual(alarms(found["findings"]), [])
            getattr(self, "check_" + traced.name.replace("-", "_"))(capture, found)

    def check_mistake(self, traced, findings, renderer):
        rule, severity = traced.header("expect")
        causes = [each for each in findings if not each.get("caused_by") and (each["severity"] != "note" or each["id"] == rule)]
        self.assertEqual([(each["id"], each["severity"], Path(each.get("file", "")).name, each.get("line")) for each in causes],
                         [(rule, severity, traced.source.name, traced.blamed_line("llvmpipe" in renderer))], findings)
        self.assertTrue(causes[0]["message"] and causes[0]["hint"], causes[0])

    def check_kernels(self, traced, findings):
        """Each marked line has its finding, and no other line has one from inside a kernel."""
        marked = set(traced.marks.items())
        inside = [each for each in findings if "thread" in each]
        said = {(place["line"], each["id"]) for each in inside for place in [each, *each.get("other_lines", [])]}
        self.assertEqual(marked - said, set(), findings)
        self.assertEqual({(each["line"], each["id"]) for each in inside if each["severity"] != "note"} - marked, set(), findings)
        self.assertEqual([each for each in findings if each["id"] in ("kernel-unchecked", "kernel-crashed")], [])
        self.assertEqual({Path(each["file"]).name for each in inside}, {traced.source.name})

    def assert_among(self, expected, candidates):
        alike = [each for each in candidates if (each.shape, each.dtype) == (expected.shape, expected.dtype)]
        self.assertTrue(alike, f"no {expected.dtype} {expected.shape} in {[(each.dtype, each.shape) for each in candidates]}")
        if not any(np.array_equal(each, expected) for each in alike):
            np.testing.assert_array_equal(alike[-1], expected)

    def assert_among_pitched(self, expected, candidates):
        """The pitch is the driver's choice, so only the start of each row is compared."""
        rows = as_memory(expected).reshape(len(expected), -1)
        padded = [each.reshape(len(rows), -1) for each in candidates if each.size > rows.size and each.size % len(rows) == 0]
        self.assert_among(rows, [each[:, :rows.shape[1]] for each in padded])

    def check_array_kinds(self, capture, found):
        written = snapshots(capture, found, "array")
        for expected in (position_codes(1, 16), position_colours(4, 8, alpha=255), position_codes(5, 6).astype(np.float16),
                         position_codes(3, 4, 5), position_colours(2, 3, 4, alpha=128), position_codes(6, 4, 4)):
            self.assert_among(expected, written)
        for level in range(3):
            self.assert_among(position_colours(8 >> level, 8 >> level, alpha=200 + level), snapshots(capture, found, "array", level))

    def check_memory_textures(self, capture, found):
        self.assert_among(COUNTING + 100 * COUNTING[0], snapshots(capture, found, "array"))
        inputs = snapshots(capture, found, "memory", when=None)
        self.assert_among(as_memory(COUNTING[0]), inputs)
        self.assert_among_pitched(COUNTING, inputs)

    def check_pointer_pictures(self, capture, found):
        y, x = np.indices((4, 8))
        shaded = np.stack(np.broadcast_arrays(COUNTING[..., 0], 32 * x, 64 * y, 255), axis=-1).astype(np.uint8)
        self.assert_among(as_memory(shaded), snapshots(capture, found, "memory"))
        self.assert_among_pitched(COUNTING / 2, snapshots(capture, found, "memory"))

    def check_hidden_handles(self, capture, found):
        for gain in (2, 3):
            self.assert_among(gain * COUNTING, snapshots(capture, found, "array"))

    check_driver_api = check_hidden_handles

    def check_graph_and_variables(self, capture, found):
        memory = [each.view(np.float32) for each in snapshots(capture, found, "memory")]
        for launches in 1, 2:
            self.assert_among((1000 * COUNTING + COUNTING[0] + 100 + launches).ravel(), memory)
        self.assert_among(np.float32([1001, 1002, 1003, 1004]), memory)
        graphs = [call["call"] for call in found["calls"] if call["name"] == "cudaGraphLaunch"]
        nodes = [(call["node_of"], call.get("kernel")) for call in found["calls"] if "node_of" in call]
        self.assertEqual(nodes, [(graph, kernel) for graph in graphs for kernel in (None, "count_launch", "shade")])

    def check_cupy_objects(self, capture, found):
        self.assert_among(2 * COUNTING, snapshots(capture, found, "array"))

    def check_input_surface(self, capture, found):
        self.assert_among(COUNTING[:, ::-1], snapshots(capture, found, "array"))
        self.assert_among(as_memory(-COUNTING), snapshots(capture, found, "memory"))

    def check_vulkan_turns(self, capture, found):
        for frame in 0, 4, 10:
            expected = position_colours(4, 8, alpha=255)
            expected[..., 2] = frame
            self.assert_among(expected, snapshots(capture, found, "array"))
        self.assertEqual([each["kind"] for each in found["resources"] if each["kind"] in ("import", "semaphore")], ["import"] * 3 + ["semaphore"])
        self.assertIn("Vulkan had yet to signal", [call for call in found["calls"] if call.get("kernel")][-1]["unobserved"])

    def check_frame_counter(self, capture, found):
        self.assertEqual(found["launch_count"], 4)

    def check_mapped_buffer(self, capture, found):
        self.assertRegex(found["gl_renderer"], "NVIDIA|llvmpipe")
        for gain in (2, 4, 8):
            self.assert_among(as_memory(gain * COUNTING), snapshots(capture, found))

    def check_ping_pong_window(self, capture, found):
        y, x = np.indices((64, 64))
        first = np.stack(np.broadcast_arrays(4 * x, 4 * y, np.where((x ^ y) & 8, 220, 60), 255), axis=-1).astype(np.uint8)
        for frame in range(6):
            self.assert_among(np.roll(first, -frame, axis=1), snapshots(capture, found, "array"))

    def check_gallery(self, capture, found):
        z, y, x = np.indices((8, 16, 16))
        distances = (x - 7.5) ** 2 + (y - 7.5) ** 2 + (2 * z - 7) ** 2
        self.assert_among(distances[..., None].astype(np.float32), snapshots(capture, found, "array"))

        arrays = [resource for resource in found["resources"] if resource["kind"] == "array"]
        painting, frosted = (np.load(capture / each["snapshots"][-1]["file"]) for each in arrays[:2])
        y, x = np.indices((64, 96))
        disc, changed = np.hypot(x + 0.5 - 48, y + 0.5 - 32) < 21, (painting != frosted).any(axis=-1)
        self.assertFalse(changed[~disc].any())
        self.assertGreater(changed[disc].mean(), 0.5)

        brightness = snapshots(capture, found, "memory")[-1].view(np.float32).reshape(64, 96)
        np.testing.assert_allclose(brightness, painting[..., :3] @ [0.2126, 0.7152, 0.0722] / 255, atol=1e-4)
        for level, scale in enumerate((2, 4, 8)):
            # Each fetch lands on the corner between the four texels in the middle of its square.
            middle = slice(scale // 2 - 1, scale // 2 + 1)
            expected = painting.reshape(64 // scale, scale, 96 // scale, scale, 4)[:, middle, :, middle].mean(axis=(1, 3))
            thumbnails = [each for each in snapshots(capture, found, "array", level) if each.shape == expected.shape]
            np.testing.assert_allclose(thumbnails[-1], expected, atol=0.51)
