# Texture and surface objects from Python, with a kernel that is compiled at run time.
# needs: cupy
import cupy
import numpy
from cupy.cuda import runtime, texture

WIDTH, HEIGHT = 8, 4
SOURCE = r"""
extern "C" __global__ void amplify(cudaTextureObject_t in, cudaSurfaceObject_t out, float gain) {
    const float value = tex2D<float>(in, threadIdx.x + 0.5f, threadIdx.y + 0.5f);
    surf2Dwrite(gain * value, out, threadIdx.x * sizeof(float), threadIdx.y);
}
"""

counting = numpy.arange(1, WIDTH * HEIGHT + 1, dtype=numpy.float32).reshape(HEIGHT, WIDTH)
channels = texture.ChannelFormatDescriptor(32, 0, 0, 0, runtime.cudaChannelFormatKindFloat)
source = texture.CUDAarray(channels, WIDTH, HEIGHT)
target = texture.CUDAarray(channels, WIDTH, HEIGHT, flags=runtime.cudaArraySurfaceLoadStore)
source.copy_from(counting)
target.copy_from(numpy.zeros_like(counting))

sampler = texture.TextureDescriptor((runtime.cudaAddressModeClamp,) * 2, runtime.cudaFilterModePoint,
                                    runtime.cudaReadModeElementType)
reader = texture.TextureObject(texture.ResourceDescriptor(runtime.cudaResourceTypeArray, cuArr=source), sampler)
writer = texture.SurfaceObject(texture.ResourceDescriptor(runtime.cudaResourceTypeArray, cuArr=target))
cupy.RawKernel(SOURCE, "amplify")((1,), (WIDTH, HEIGHT), (reader, writer, numpy.float32(2)))

result = numpy.empty_like(counting)
target.copy_to(result)
runtime.deviceSynchronize()
print(result.sum())
del reader, writer  # before their arrays
