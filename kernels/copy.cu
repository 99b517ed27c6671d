// Copy: surface to surface, bit for bit.
// preset: {"input": "uv-grid", "pattern_format": "rgba8", "swap_each_step": true}
#include <texscope.cuh>

__global__ void copy(cudaSurfaceObject_t in, cudaSurfaceObject_t out, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

#if TEXSCOPE_INPUT_KIND == TEXSCOPE_2D
    // A surface counts x in bytes and y in rows. Zero mode covers an output larger than the input.
    const InputTexel texel =
        surf2Dread<InputTexel>(in, x * sizeof(InputTexel), y, cudaBoundaryModeZero);
    surf2Dwrite(convert_texel(texel), out, x * sizeof(Texel), y);
#else
    // The launch has a block for each slice, layer or face.
    const int from = x * sizeof(InputTexel), to = x * sizeof(Texel), z = blockIdx.z;
    constexpr auto zero = cudaBoundaryModeZero;
#if TEXSCOPE_INPUT_KIND == TEXSCOPE_1D
    surf1Dwrite(convert_texel(surf1Dread<InputTexel>(in, from, zero)), out, to);
#elif TEXSCOPE_INPUT_KIND == TEXSCOPE_3D
    surf3Dwrite(convert_texel(surf3Dread<InputTexel>(in, from, y, z, zero)), out, to, y, z);
#elif TEXSCOPE_INPUT_KIND == TEXSCOPE_1D_LAYERED
    surf1DLayeredwrite(convert_texel(surf1DLayeredread<InputTexel>(in, from, z, zero)), out, to, z);
#else
    const InputTexel texel = surf2DLayeredread<InputTexel>(in, from, y, z, zero);
    surf2DLayeredwrite(convert_texel(texel), out, to, y, z);
#endif
#endif
}
