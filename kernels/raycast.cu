// Volume ray-casting: each thread marches through a 3D texture, and blends what it meets.
// preset: {"input": "phantom", "pattern_format": "r8", "pattern_size": "96x96x96",
// preset:  "output_size": "288x288", "output_format": "rgba8", "filter": "auto",
// preset:  "normalized": true}
#include <texscope.cuh>

__global__ void raycast(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height,
                        int in_width, int in_height, int in_depth, float time,
                        float angle,    // -180..180 = 30  Degrees
                        float spin,     // -90..90 = 40  Degrees a second
                        float2 window,  // 0..1 = 0.25, 1  The densities that are clear and solid
                        float opacity,  // 1..100 = 14
                        int samples)    // 16..512 = 64  Along a ray
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    // Parallel rays, turned about the vertical axis. The volume spans -0.5 to 0.5.
    const float radians = (angle + spin * time) * (3.14159265f / 180);
    const float c = cosf(radians), s = sinf(radians);
    const float reach = 1.1f / min(width, height);
    const float across = (x + 0.5f - width / 2.0f) * reach;
    const float down = (y + 0.5f - height / 2.0f) * reach;
    const float stride = 1.2f / samples;

    float4 seen = make_float4(0, 0, 0, 1);
    float clear = 1;
    for (int i = 0; i < samples && clear > 0.01f; ++i) {
        const float along = (i + 0.5f) * stride - 0.6f;
        const float3 at = make_float3(c * across + s * along, down, c * along - s * across);
        if (fmaxf(fabsf(at.x), fmaxf(fabsf(at.y), fabsf(at.z))) >= 0.5f) continue;
        const float u = coordinate((at.x + 0.5f) * in_width, in_width);
        const float v = coordinate((at.y + 0.5f) * in_height, in_height);
        const float w = coordinate((at.z + 0.5f) * in_depth, in_depth);
        const float density = to_color(tex3D<Fetched>(in, u, v, w)).x;

        const float t = __saturatef((density - window.x) / (window.y - window.x));
        const float alpha = __saturatef(t * t * opacity * stride);
        const float light = 1.1f - along;  // nearer is brighter
        const float4 color = make_float4(0.1f + t * t * 1.6f, 0.45f + t * 0.4f, 1.2f - t, 0);
        seen = add_weighted(color, clear * alpha * light, seen);
        clear *= 1 - alpha;
    }
    seen = add_weighted(make_float4(0.02f, 0.03f, 0.06f, 0), clear, seen);
    surf2Dwrite(to_texel(seen), out, x * sizeof(Texel), y);
}
