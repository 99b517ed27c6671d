# Texture references through the driver API, in PTX as CUDA 11 wrote it. Without `fixed`, a fetch is one too far.
import ctypes
import sys

PTX = b""".version 7.8
.target sm_75
.address_size 64
.global .texref numbers;
.visible .entry gather(.param .u64 out, .param .u32 first) {
    .reg .b32 %r<7>;
    .reg .b64 %rd<3>;
    ld.param.u64 %rd0, [out];
    ld.param.u32 %r0, [first];
    mov.u32 %r1, %tid.x;
    add.s32 %r2, %r0, %r1;
    tex.1d.v4.s32.s32 {%r3, %r4, %r5, %r6}, [numbers, {%r2}];
    cvta.to.global.u64 %rd1, %rd0;
    mad.wide.u32 %rd2, %r1, 4, %rd1;
    st.global.u32 [%rd2], %r3;
    ret;
}"""
SIGNED_32, READ_AS_INTEGER = 0x0a, 1
cuda = ctypes.CDLL("libcuda.so.1")


def call(name, *arguments):
    result = getattr(cuda, name)(*arguments)
    assert result == 0, (name, result)


def made_by(name, *arguments):
    handle = ctypes.c_void_p()
    call(name, ctypes.byref(handle), *arguments)
    return handle


call("cuInit", 0)
call("cuCtxSetCurrent", made_by("cuDevicePrimaryCtxRetain", 0))
module = made_by("cuModuleLoadData", PTX)
numbers = made_by("cuModuleGetTexRef", module, b"numbers")
values = (ctypes.c_int * 8)(*range(10, 18))
size = ctypes.c_size_t(ctypes.sizeof(values))
source, out = made_by("cuMemAlloc_v2", size), made_by("cuMemAlloc_v2", size)
call("cuMemcpyHtoD_v2", source, values, size)
call("cuTexRefSetFormat", numbers, SIGNED_32, 1)
call("cuTexRefSetFlags", numbers, READ_AS_INTEGER)
made_by("cuTexRefSetAddress_v2", numbers, source, size)
first = ctypes.c_int(0 if "fixed" in sys.argv else 1)
arguments = (ctypes.c_void_p * 2)(ctypes.addressof(out), ctypes.addressof(first))
call("cuLaunchKernel", made_by("cuModuleGetFunction", module, b"gather"), 1, 1, 1, 8, 1, 1, 0, None, arguments, None)
call("cuMemcpyDtoH_v2", values, out, size)
print(*values)
