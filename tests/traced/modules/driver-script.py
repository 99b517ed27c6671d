"""NVRTC and the driver through ctypes, which gives up Python's lock for each call unless told to hold it."""
import ctypes
import os
import shutil
import sys
import threading
from pathlib import Path

SOURCE = """\
__device__ float next_of(const float* values, int at) {
    return values[at + 1];  // here: buffer-out-of-bounds
}

extern "C" __global__ void
shift(float* out, const float* in) {
    out[threadIdx.x] = next_of(in, threadIdx.x);
}
"""

toolkit = Path(shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc").resolve().parents[1]
nvrtc = ctypes.CDLL(str(next(toolkit.glob("lib*/**/libnvrtc.so"))))
cuda = (ctypes.PyDLL if "holding" in sys.argv else ctypes.CDLL)("libcuda.so.1")


def made(function, *arguments):
    handle = ctypes.c_void_p()
    assert function(ctypes.byref(handle), *arguments) == 0
    return handle


def keep_python_busy():
    while True:
        sum(range(1000))


if "busy" in sys.argv:
    threading.Thread(target=keep_python_busy, daemon=True).start()
program = made(nvrtc.nvrtcCreateProgram, ("#define PREAMBLE\n" + SOURCE).encode(), b"unnamed.cu", 0, None, None)
architecture = "-arch=" + os.environ.get("TEXSCOPE_TEST_ARCH", "sm_90").replace("sm", "compute")
assert nvrtc.nvrtcCompileProgram(program, 2, (ctypes.c_char_p * 2)(b"-lineinfo", architecture.encode())) == 0
ptx = ctypes.create_string_buffer(1 << 16)
nvrtc.nvrtcGetPTX(program, ptx)
cuda.cuInit(0)
cuda.cuCtxSetCurrent(made(cuda.cuDevicePrimaryCtxRetain, 0))
shift = made(cuda.cuModuleGetFunction, made(cuda.cuModuleLoadData, ptx), b"shift")
out, values = (made(cuda.cuMemAlloc_v2, ctypes.c_size_t(256)) for _ in range(2))
cuda.cuMemsetD8_v2(values, 64, ctypes.c_size_t(256))
arguments = (ctypes.c_void_p * 2)(ctypes.addressof(out), ctypes.addressof(values))
cuda.cuLaunchKernel(shift, 1, 1, 1, 63, 1, 1, 0, None, arguments, None)
cuda.cuLaunchKernel(shift, 1, 1, 1, 64, 1, 1, 0, None, arguments, None)  # // here: launch
sys.exit(cuda.cuCtxSynchronize())
