"""#if and #include, which must come out as they do under nvcc."""
import re
import subprocess
import unittest

import harness
from harness import Case

ONE_TEXEL = ["--size", "1x1", "--format", "r32i"]
HEADERS = "".join(f"#include <{name}>\n" for name in ("climits", "cfloat", "cstdint", "cmath", "cstdio", "cuda.h", "cuda_runtime.h"))
CONDITIONS = ["defined(__linux__)", "defined(_WIN32)", "defined(__GNUC__)", "__GNUC__ >= 5", "defined(__NVCC__)", "defined(__CUDACC_RTC__)",
              "defined(__x86_64__)", "__cplusplus >= 201703L", "INT_MAX > 65535", "UINT_MAX == 0xffffffffu", "LONG_MAX > INT_MAX", "FLT_MANT_DIG == 24",
              "UINTPTR_MAX > UINT32_MAX", "defined(M_PI)", "defined(EOF)", "__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__", "__has_include(<vector>)",
              "__has_include(<absent/header.h>)", "defined(__CUDA_ARCH__)", "CUDA_VERSION == CUDART_VERSION", "CUDA_VERSION / 1000 == __CUDACC_VER_MAJOR__"]


class Conditions(Case):
    def value_of(self, preamble, *words):
        return self.output(self.kernel("surf2Dwrite(int(VALUE), out, 0, 0);", preamble=preamble), *ONE_TEXEL, *words).item()

    @unittest.skipUnless(harness.NVCC, "nvcc is not installed")
    def test_they_agree_with_nvcc(self):
        for headers, conditions in [(HEADERS, CONDITIONS), ("", ["defined(CUDA_VERSION)", "defined(CUDART_VERSION)", "defined(INT_MAX)", "defined(FLT_MAX)"])]:
            terms = "".join(f"#if {condition}\n| 1 << {bit}\n#endif\n" for bit, condition in enumerate(conditions))
            preamble = f"{headers}constexpr int VALUE = 0\n{terms};\n"
            expanded = subprocess.check_output([harness.NVCC, "-E", self.write("alone.cu", preamble)], text=True)
            held = [conditions[int(bit)] for bit in re.findall(r"1 << (\d+)", expanded.rpartition("int VALUE")[2])]
            value = self.value_of(preamble)
            self.assertEqual([condition for bit, condition in enumerate(conditions) if value >> bit & 1], held)

    @unittest.skipUnless(harness.NVCC, "nvcc is not installed")
    def test_the_version_is_the_toolkits(self):
        major, minor = re.search(r"release (\d+)\.(\d+)", subprocess.check_output([harness.NVCC, "--version"], text=True)).groups()
        self.assertEqual(self.value_of("#include <cuda.h>\n#define VALUE CUDA_VERSION\n"), 1000 * int(major) + 10 * int(minor))

    def test_a_missing_header_that_may_decide_a_branch_stops_the_run(self):
        preamble = '#include "config.h"\n#ifdef FAST\n#define VALUE 1\n#else\n#define VALUE 2\n#endif\n'
        finding = self.report("run", self.kernel("surf2Dwrite(VALUE, out, 0, 0);", preamble=preamble), *ONE_TEXEL, status=1)["findings"][0]
        for word in ("config.h", "FAST", "-I", "-D"):
            self.assertIn(word, finding["message"] + finding["hint"])
        self.write("far/away/config.h", "#define FAST\n")
        self.assertEqual([self.value_of(preamble, *words) for words in (["-DFAST"], ["-UFAST"], ["-I", "far/away"])], [1, 2, 1])

    def test_so_does_one_whose_macros_decide_it_only_together(self):
        for condition in ("CHANNELS == 3 && BITS == 8", "defined(FAST) && !defined(SAFE) && 16 < TILE && EDGE == 4"):
            preamble = f'#include "config.h"\n#if {condition}\n#define VALUE 1\n#else\n#define VALUE 2\n#endif\n'
            report = self.report("run", self.kernel("surf2Dwrite(VALUE, out, 0, 0);", preamble=preamble), *ONE_TEXEL, status=1)
            self.assertIn("config.h", report["findings"][0]["message"])

    def test_a_missing_header_that_decides_nothing_of_the_kernel_is_a_note(self):
        preamble = '#include <gui/window.h>\n#ifdef HAS_GUI\nvoid show() {}\n#endif\n'
        findings = self.report("run", self.kernel("surf2Dwrite(1, out, 0, 0);", preamble=preamble), *ONE_TEXEL)["findings"]
        self.assertEqual([(each["line"], each["severity"]) for each in findings if "gui/window.h" in each["message"]], [(1, "note")])
