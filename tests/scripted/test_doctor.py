"""texscope doctor and its panel: on this machine, and with drivers that are broken on purpose."""
import ctypes
import json
import shutil
import subprocess
import time
import unittest
from pathlib import Path

import driver
import harness

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures" / "doctor"
TOOLKIT = Path(shutil.which("nvcc")).resolve().parents[1] if shutil.which("nvcc") else None
on_cpu = unittest.skipIf(harness.DEVICE != "cpu", "the same with any device")
on_gpu = unittest.skipIf(harness.DEVICE == "cpu", "needs a GPU")


class DoctorCase(driver.WindowCase):
    def doctor(self, *words, status=1, **variables):
        before = self.environment
        self.environment = {name: value for name, value in {**before, **variables}.items() if value is not None}
        try:
            return json.loads(self.call("doctor", "--json", *words, status=status).stdout)
        finally:
            self.environment = before

    def assert_cause(self, report, stage, verdict):
        errors = [each["id"] for each in report["verdicts"] if each["severity"] == "error"]
        self.assertEqual((report["first_failure"], errors), (stage, [verdict]), report)


@on_cpu
class WithoutADriver(DoctorCase):
    def test_the_driver_is_named_and_gl_is_still_probed(self):
        try:
            ctypes.CDLL("libcuda.so.1")
            self.skipTest("there is a driver")
        except OSError:
            pass
        for display, api in [(self.environment["DISPLAY"], "GLFW"), (None, "EGL"), ("nonsense", "EGL")]:
            report = self.doctor(DISPLAY=display)
            self.assert_cause(report, "driver", "no-driver")
            self.assertEqual(report["facts"]["probe"]["gl_api"], api)
            self.assertIn("llvmpipe", report["facts"]["probe"]["gl_renderer"])

    def test_without_the_windows_program_egl_is_probed(self):
        alone = shutil.copy(harness.PROGRAM, self.folder)
        done = subprocess.run([alone, "doctor"], env=self.environment, capture_output=True, text=True, check=False)
        self.assertIn("[display-unusable]", done.stdout)
        self.assertIn("through EGL", done.stdout)

    def test_recorded_facts(self):
        saved = FIXTURES / "no-driver.json"
        read, written = self.doctor("--facts", saved)["facts"], json.loads(saved.read_text())["facts"]
        self.assertEqual({part: {key: read[part][key] for key in keys} for part, keys in written.items()}, written)
        self.assertIn("The first stage to fail: Driver library", self.call("doctor", "--facts", saved, status=1).stdout)
        self.call("doctor", "--facts", saved, "--relaunch", status=2)
        for text in ["", "[]", "{}", '{"facts": {"probe": {"steps": [{"stage": 7}]}}}']:
            self.assertIn("not a doctor's report", self.doctor("--facts", self.write("bad.json", text), status=2)["error"])

    def test_the_toolkits_stub(self):
        stub = next(TOOLKIT.glob("lib*/**/stubs/libcuda.so"), None) if TOOLKIT else None
        if stub is None:
            self.skipTest("there is no toolkit")
        shutil.copy(stub, self.folder / "libcuda.so.1")
        report = self.doctor(LD_LIBRARY_PATH=str(self.folder), HOME=str(self.folder))
        self.assert_cause(report, "driver", "stub-driver")
        self.assertEqual(report["facts"]["probe"]["driver_path"], "~/libcuda.so.1")
        self.assertNotIn(self.folder.name, json.dumps(report, ensure_ascii=False))


@on_cpu
@unittest.skipIf(TOOLKIT is None, "there is no toolkit")
class WithAFakeDriver(DoctorCase):
    def setUp(self):
        super().setUp()
        subprocess.run(["cc", "-shared", "-fPIC", "-I", TOOLKIT / "include", FIXTURES / "fake_driver.c", "-o", self.folder / "libcuda.so.1", "-ldl"], check=True)
        # It loads, but is no GL, so Mesa goes on rendering.
        shutil.copy(self.folder / "libcuda.so.1", self.folder / "libGLX_nvidia.so.0")
        self.environment.update(LD_LIBRARY_PATH=str(self.folder), __GLX_VENDOR_LIBRARY_NAME="mesa")
        self.environment.pop("__NV_PRIME_RENDER_OFFLOAD", None)

    def test_a_crash_names_its_stage(self):
        for function, stage in [("loading", "driver"), ("cuInit", "devices"), ("cuMemAlloc_v2", "context")]:
            self.assert_cause(self.doctor(FAKE_FAULT=function + " crash"), stage, "probe-crashed")

    def test_a_hang_is_cut_short(self):
        started = time.monotonic()
        self.assert_cause(self.doctor(FAKE_FAULT="cuInit hang", TEXSCOPE_DOCTOR_TIMEOUT="5"), "devices", "probe-hung")
        self.assertLess(time.monotonic() - started, 60)
        self.assertEqual(self.processes_left(), [])
        self.doctor(TEXSCOPE_DOCTOR_TIMEOUT="soon", status=2)

    def test_refusals(self):
        self.assert_cause(self.doctor(FAKE_FAULT="cuInit 803"), "devices", "kernel-module-mismatch")
        self.assert_cause(self.doctor(FAKE_FAULT="cuDevicePrimaryCtxRetain 999"), "context", "no-context")

    def test_only_an_older_major_version_is_too_old(self):
        runtime = self.doctor()["facts"]["machine"]["runtime_version"]
        if runtime == 0:
            self.skipTest("built without CUDA")
        major = runtime // 1000 * 1000
        self.doctor(FAKE_VERSION=str(major), __NV_PRIME_RENDER_OFFLOAD="1", status=0)
        self.assert_cause(self.doctor(FAKE_VERSION=str(major - 920), __NV_PRIME_RENDER_OFFLOAD="1"), "version", "driver-too-old")

    def test_the_round_trip_compares_texels(self):
        report = self.doctor(__NV_PRIME_RENDER_OFFLOAD="1", FAKE_LOSES_WRITES="1")
        self.assertEqual(report["first_failure"], "round-trip")

    def test_the_panel_relaunches_when_that_helps(self):
        self.assertTrue(self.doctor()["offers_relaunch"])
        self.open()
        self.click("menu.Help", "menu.Doctor", "doctor.copy", "doctor.again")
        self.move(*self.centre("doctor.relaunch"))
        self.xdotool("mousedown", 1, "sleep", 0.5, "mouseup", 1)
        deadline = time.monotonic() + driver.PATIENCE_SECONDS
        while not any(map(self.is_relaunched, self.processes_left())):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.1)

    @staticmethod
    def is_relaunched(process):
        try:
            folder = Path(f"/proc/{process}")
            return (b"__NV_PRIME_RENDER_OFFLOAD=1" in (folder / "environ").read_bytes()
                    and (folder / "cmdline").read_bytes().count(b"\0") == 1)
        except OSError:
            return False


@on_gpu
class WithAGpu(DoctorCase):
    def test_gl_on_the_gpu(self):
        report = self.doctor(status=0)
        self.assertEqual(report["verdicts"], [])
        self.assertEqual(report["facts"]["probe"]["gl_api"], "GLFW")
        self.assertIn("rgba16f", report["facts"]["probe"]["registered_formats"])
        self.assertIn("rgba8_snorm", report["facts"]["probe"]["refused_formats"])

    def test_gl_on_mesa_beside_it(self):
        self.assert_cause(self.doctor(__GLX_VENDOR_LIBRARY_NAME="mesa"), "gl-device", "software-gl")

    def test_every_device_hidden(self):
        self.assert_cause(self.doctor(CUDA_VISIBLE_DEVICES=""), "devices", "all-devices-hidden")
