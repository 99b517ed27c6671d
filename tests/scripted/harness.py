"""What the scripted tests share."""
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

PROGRAM = DEVICE = None  # set by main.py
NVCC = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")

KERNEL_START = """__global__ void k(cudaTextureObject_t in, cudaSurfaceObject_t out, int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= w || y >= h) return;
"""


def share_of(picture, colour):
    return (abs(picture - colour).max(axis=-1) <= 1).mean()


def colourful_share(picture):
    """Of a screenshot. The window itself is grey but for a few buttons, so this is nearly all texels."""
    return (np.ptp(picture, axis=-1) > 40).mean()


def ids(findings):
    """Those that are worse than a note."""
    return [finding["id"] for finding in findings if finding["severity"] != "note"]


def start_display(add_cleanup, *options):
    """Starts an X server with software GL, and returns its DISPLAY."""
    reader, writer = os.pipe()
    server = subprocess.Popen(["Xvfb", "-displayfd", str(writer), "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset", *options],
                              pass_fds=[writer], stderr=subprocess.DEVNULL, env={**os.environ, "__GLX_VENDOR_LIBRARY_NAME": "mesa"})
    add_cleanup(server.wait)
    add_cleanup(server.terminate)
    os.close(writer)
    with os.fdopen(reader) as number:
        return ":" + number.readline().strip()


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="texscope tést ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.environment = {**os.environ, "XDG_CONFIG_HOME": str(self.folder / "config")}
        self.environment.pop("DISPLAY", None)
        self.environment.pop("WAYLAND_DISPLAY", None)
        self.random = np.random.default_rng(1)

    def write(self, name, contents):
        """Text, bytes or an array as a file in the test's folder."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(contents, np.ndarray):
            with path.open("wb") as file:
                np.save(file, contents)
        else:
            path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def kernel(self, body, name="k.cu", preamble=""):
        """A kernel with the usual parameters, whose body is on line 4."""
        return self.write(name, preamble + KERNEL_START + body + "\n}\n")

    def call(self, *words, status=0):
        done = subprocess.run([PROGRAM, *map(str, words)], capture_output=True, text=True, timeout=120,
                              cwd=self.folder, env=self.environment, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def report(self, command, *words, status=0):
        return json.loads(self.call(command, "--device", DEVICE, "--json", *words, status=status).stdout)

    def output(self, *words):
        self.report("run", "--output", "output.npy", *words)
        return np.load(self.folder / "output.npy")

    def screenshot(self, *words, status=0):
        """The window, as rows of red, green and blue."""
        self.call(*words, "--screenshot", "window.png", status=status)
        return self.output("--input", "window.png", "--steps", 0)[..., :3].astype(int)

    def refusal(self, *words):
        return self.report("run", *words, status=2)["error"]

    def processes_left(self):
        """The processes that were started by this test and still exist."""
        marker = self.environment["XDG_CONFIG_HOME"].encode()
        found = []
        for path in Path("/proc").glob("[0-9]*/environ"):
            try:
                if marker in path.read_bytes():
                    found.append(int(path.parent.name))
            except OSError:
                continue
        return found
