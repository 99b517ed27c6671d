"""Builds and traces the programs in tests/traced. Their headers are described in the README there."""
import concurrent.futures
import functools
import hashlib
import importlib.util
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "tests/traced"
FIXTURES = ROOT / "tests/fixtures/captures"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")).resolve() / "texscope-traced"
TIMEOUT = 90
WORKERS = min(len(os.sched_getaffinity(0)), 16)

# By their full names, as a machine without development packages has no others.
LIBRARIES = {"gl": ["libGL.so.1", "libEGL.so.1"], "window": ["libGL.so.1", "libglfw.so.3"],
             "mesa": ["libGL.so.1", "libglfw.so.3"]}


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

    @property
    def blamed_line(self):
        [line] = [n for n, text in enumerate(self.source.read_text().splitlines(), 1) if text.endswith("// here")]
        return line

    def header(self, key):
        """The words after `// key:`; an empty list for a bare `// key`; None without either."""
        found = re.search(rf"^(?://|#) {key}(?::(.*))?$", self.source.read_text(), re.MULTILINE)
        return found and shlex.split(found[1] or "")

    def needs(self, what):
        return what in (self.header("needs") or [])

    def obstacle(self):
        """Why this machine cannot run it, if it cannot."""
        if self.needs("cupy") and not importlib.util.find_spec("cupy"):
            return "CuPy is not installed"
        if (self.needs("window") or self.needs("mesa")) and not os.environ.get("DISPLAY"):
            return "there is no display"
        return None

    def environment(self):
        if self.needs("mesa") and self.is_broken:
            return {**os.environ, "__GLX_VENDOR_LIBRARY_NAME": "mesa"}
        if self.needs("mesa") or self.needs("window"):
            return {**os.environ, "__GLX_VENDOR_LIBRARY_NAME": "nvidia"}
        return dict(os.environ)

    def compiler_flags(self):
        flags = (self.header("flags") or []) + (self.is_broken and self.header("broken-flags") or [])
        if "-gencode" not in flags:
            flags.append("-arch=" + os.environ.get("TEXSCOPE_TEST_ARCH", "native"))
        if self.debug_information:
            flags += ["-g", "-Xcompiler", f"-fdebug-prefix-map={ROOT}=."]
        for need in self.header("needs") or []:
            flags += [word for library in LIBRARIES.get(need, []) for word in ("-Xlinker", f"-l:{library}")]
        if self.needs("driver"):
            flags += [f"-L{Path(nvcc()).resolve().parents[1]}/lib64/stubs", "-lcuda"]
        return tuple(flags)

    def command(self):
        """Builds it if need be. The command is for ROOT as the working directory."""
        if self.source.suffix == ".py":
            return [sys.executable, str(self.source.relative_to(ROOT))]
        return [str(build(self.source, self.compiler_flags()))] + ["fixed"] * self.fixed


def program(name, **settings):
    [source] = SOURCES.glob(f"*/{name}.*")
    return Program(source, **settings)


def mistakes():
    return [Program(source) for source in sorted(SOURCES.glob("mistakes/*.cu"))]


def twins():
    return [Program(mistake.source, fixed=True) for mistake in mistakes()]


def correct_programs():
    """Those that have a fixture."""
    programs = [Program(source) for source in sorted(SOURCES.glob("correct/*.*"))]
    return [each for each in programs if each.header("no-fixture") is None]


def nvcc():
    return shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")


@functools.cache
def toolchain():
    """What a binary depends on beside its sources and flags. `native` means this machine's GPUs."""
    if not nvcc():
        raise Failure("nvcc is not installed")
    commands = [[nvcc(), "--version"]]
    if shutil.which("nvidia-smi"):
        commands.append(["nvidia-smi", "--query-gpu=compute_cap", "--format=csv"])
    return b"".join(subprocess.run(command, capture_output=True, check=False).stdout for command in commands)


def build(source, flags):
    inputs = [source, *sorted(SOURCES.glob("support/*.h"))]
    key = hashlib.sha256(b"\0".join([toolchain(), repr(flags).encode(), *map(Path.read_bytes, inputs)]))
    binary = CACHE / key.hexdigest()[:24] / source.stem
    if not binary.exists():
        binary.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=binary.parent) as scratch:
            done = subprocess.run([nvcc(), source.relative_to(ROOT), "-o", f"{scratch}/built", *flags],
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
    if nvcc():
        distinct = {(each.source, each.compiler_flags()): each for each in programs}
        in_parallel(Program.command, distinct.values())


def run(command, environment=None, feed="", signal_when_ready=None):
    """Runs it from ROOT. `signal_when_ready` is sent to it once it has printed the line "ready"."""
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
                    process.send_signal(signal_when_ready)
                    signal_when_ready = None
            else:
                return subprocess.CompletedProcess(command, process.returncode, output.read_text(errors="replace"),
                                                   errors.read_text(errors="replace"))
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        raise Failure(f"still running after {TIMEOUT} s:\n{errors.read_text(errors='replace')}")


def trace(texscope, traced, capture, *arguments, options=(), **how):
    command = [texscope, "trace", "-o", capture, *options, "--", *traced.command(), *arguments]
    return run(command, traced.environment(), **how)


def report(texscope, capture, *options):
    done = run([texscope, "report", capture, "--json", *options])
    if done.returncode not in (0, 1):
        raise Failure(f"report ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return json.loads(done.stdout)


def record(texscope, traced, capture):
    """Traces it as its fixture is traced, and gives the finished process and the report."""
    done = trace(texscope, traced, capture, options=["--no-sources"] * traced.is_mistake)
    if not (capture / "events.jsonl").exists():
        raise Failure(f"trace ended with {done.returncode} and left no capture:\n{done.stderr}")
    return done, report(texscope, capture, "--calls")
