"""A CuPy script whose own kernel reads one texel past its linear texture, unless it is fixed."""
# needs: cupy
import sys

import cupy
from cupy.cuda import runtime, texture

SOURCE = r"""extern "C" __global__ void shift(float* out, cudaTextureObject_t in, int by) {
    out[threadIdx.x] = tex1Dfetch<float>(in, threadIdx.x + by);  // here: fetch-out-of-range
}"""

values = cupy.arange(64, dtype=cupy.float32) / 7
channels = texture.ChannelFormatDescriptor(32, 0, 0, 0, runtime.cudaChannelFormatKindFloat)
resource = texture.ResourceDescriptor(runtime.cudaResourceTypeLinear, arr=values, chDesc=channels, sizeInBytes=values.nbytes)
sampler = texture.TextureDescriptor(readMode=runtime.cudaReadModeElementType)
source = texture.TextureObject(resource, sampler)
out = cupy.empty_like(values)
shift = cupy.RawKernel(SOURCE, "shift", options=("-lineinfo",))
shift((1,), (64,), (out, source, cupy.int32("fixed" not in sys.argv)))  # // here: launch
print((cupy.sin(out) * 3 + values).reshape(8, 8).sum(axis=0).get().tobytes().hex())
