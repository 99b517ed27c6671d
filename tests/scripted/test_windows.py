"""What is written for Windows, as far as MinGW and Wine go. `scripts/windows --tests` sets them up."""
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import harness
from test_export import ExportCase

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build/windows"
CUDA = BUILD / "cuda/nvidia"
COMPILER = ["x86_64-w64-mingw32-g++-posix", "-static", "-isystem", CUDA / "cuda_runtime/include", "-isystem", CUDA / "cuda_nvcc/include"]


def setUpModule():
    if harness.DEVICE != "cpu" or not CUDA.is_dir():
        raise unittest.SkipTest("it needs scripts/windows --tests, and no device")


class Sources(ExportCase):
    def compile(self, *words):
        self.shell([*COMPILER, "-std=c++17", "-Wall", "-Wextra", "-Werror", *words, CUDA / "cuda_runtime/bin/cudart64_12.dll", "-ld3d11", "-ldxgi", "-ld3dcompiler"], ".")

    def test_exports_compile_and_link_with_nvidias_runtime(self):
        for name, words in {"project": self.project_options(), "rgb": self.rgb_options(),
                            "volume": [ROOT / "assets/examples/raycast.texscope", "--size", "8x8x8", "--levels", "2"]}.items():
            with self.subTest(name):
                self.export(name, "--api", "d3d11", *words)
                main = (self.folder / name / "main.cpp").read_text()
                self.assertNotRegex(main, r"\bGL|glfw")
                # nvcc for Windows needs Visual Studio, so the module's names are only stood in for.
                stand_ins = [f"{declared} = nullptr;" for declared in re.findall(r"^extern [^;]+", main, re.MULTILINE)]
                self.compile(f"{name}/main.cpp", self.write("module.cpp", "".join(stand_ins)))
                if harness.NVCC:
                    self.shell([harness.NVCC, "-std=c++17", "-ptx", "-I.", "module.cu"], name)

    def test_every_format_has_a_name_that_dxgi_has(self):
        formats = ["r8", "rg8_snorm", "rgba16_snorm", "srgb8_alpha8", "r16", "rg16f", "rgba32f", "r8ui", "rg16i", "rgba32ui"]
        names = set()
        for texel in formats:
            self.export(texel, "--api", "d3d11", "--kernel", "copy", "--format", texel, "--size", "4x4")
            names |= {word.strip("{,") for word in (self.folder / texel / "main.cpp").read_text().split() if word.startswith("{DXGI_FORMAT")}
        self.assertEqual(len(names), len(formats))
        self.compile(self.write("names.cpp", "#include <dxgiformat.h>\nDXGI_FORMAT all[] = {%s};\nint main() {}" % ", ".join(names)))

    def test_the_lessons_programs_compile(self):
        sources = sorted((ROOT / "assets/lessons/direct3d").glob("*.cpp"))
        self.assertEqual(len(sources), 2)
        for source in sources:
            self.compile(source)


@unittest.skipUnless(shutil.which("wine"), "there is no Wine")
class Doctor(harness.Case):
    @classmethod
    def setUpClass(cls):
        prefix = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, prefix, ignore_errors=True)
        cls.wine = {**os.environ, "WINEPREFIX": str(prefix), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree=;mshtml=;winemenubuilder.exe=",
                    "DISPLAY": harness.start_display(cls.addClassCleanup)}
        cls.addClassCleanup(subprocess.run, ["wineserver", "-k"], env=cls.wine, check=False)
        subprocess.run(["wine", "wineboot", "-i"], env=cls.wine, capture_output=True, check=True, timeout=300)
        cls.driver = prefix / "drive_c/windows/system32/nvcuda.dll"
        cls.fake = prefix / "fake.dll"
        subprocess.run([*COMPILER, "-std=c++20", "-shared", ROOT / "tests/fixtures/doctor/fake_nvcuda.cpp", "-o", cls.fake], check=True)

    def doctor(self, has_driver=True, **variables):
        self.driver.unlink(missing_ok=True)
        if has_driver:
            shutil.copy(self.fake, self.driver)
        # Wine's server would keep a pipe open.
        with (self.folder / "report.json").open("w") as output:
            status = subprocess.run(["wine", BUILD / "texscope-doctor.exe", "--json"], env={**self.wine, **variables}, stdout=output,
                                    stderr=subprocess.DEVNULL, timeout=120, check=False).returncode
        report = json.loads((self.folder / "report.json").read_text())
        self.assertEqual(status, not report["interop"])
        # texscope on Linux judges the saved report alike.
        self.assertEqual(json.loads(self.call("doctor", "--json", "--facts", "report.json", status=status).stdout), report)
        return report["first_failure"], [each["id"] for each in report["verdicts"]], report

    def test_without_a_driver_the_adapters_are_still_listed(self):
        *cause, report = self.doctor(has_driver=False)
        self.assertEqual(cause, ["driver", ["no-driver"]])
        self.assertTrue(report["facts"]["probe"]["adapters"][0]["name"])

    def test_the_round_trip_compares_texels(self):
        self.assertEqual(self.doctor()[:2], (None, []))
        self.assertEqual(self.doctor(FAKE_LOSES_WRITES="1")[:2], ("round-trip", ["unexplained"]))

    def test_faults_name_their_stage(self):
        for fault, expected in {"cuInit 100": ("devices", ["no-device"]), "cuD3D11GetDevice 100": ("adapter-device", ["no-shared-adapter"]),
                                "cuGraphicsMapResources crash": ("round-trip", ["probe-crashed"])}.items():
            with self.subTest(fault):
                self.assertEqual(self.doctor(FAKE_FAULT=fault)[:2], expected)
        self.assertEqual(self.doctor(FAKE_FAULT="cuInit hang", TEXSCOPE_DOCTOR_TIMEOUT="2")[:2], ("devices", ["probe-hung"]))
