// Bad handles, wherever the kernel has them from.
// needs: gl
#include "../support/headless_gl.h"
#include "../support/mistakes.h"

struct Material {
    float gain;
    cudaTextureObject_t albedo;
};

// clang-format off
__global__ void from_a_struct(float* out, Material material) {
    out[texel_index()] = material.gain * tex2D<float>(material.albedo, 0.5f, 0.5f);  // here: handle-destroyed
}

__global__ void from_memory(float* out, const cudaTextureObject_t* textures) {
    out[texel_index()] = tex2D<float>(textures[texel_index() % 20], 1.5f, 0.5f);  // here: handle-destroyed
}

__global__ void from_an_argument(float* out, cudaTextureObject_t null, cudaTextureObject_t unused) {
    out[texel_index()] = tex2D<float>(null, 2.5f, 0.5f);  // here: handle-destroyed
    if (unused != 0) out[texel_index()] += tex2D<float>(unused, 2.5f, 0.5f);
}

__global__ void on_freed_texels(cudaSurfaceObject_t out) {
    surf2Dwrite(50.0f, out, threadIdx.x * 4, threadIdx.y);  // here: handle-destroyed
}

__global__ void on_gl_texels(cudaSurfaceObject_t out) {
    surf2Dwrite(60.0f, out, threadIdx.x * 4, threadIdx.y);  // here: use-after-unmap
}

__global__ void on_gl_memory(float* out) {
    out[texel_index()] = 70;  // here: use-after-unmap
}
// clang-format on

int main(int argc, char** argv) {
    fixed = has_argument(argc, argv, "fixed");
    const HeadlessGl gl;
    float* out = zeroed_memory();
    cudaArray_t array = counting_array();
    const cudaTextureObject_t texture = make_texture(resource_of(array));
    from_a_struct<<<1, all_texels>>>(out, {2, fixed ? texture : make_surface(array)});
    print_memory("struct", out);

    std::vector<cudaTextureObject_t> textures(20);
    for (cudaTextureObject_t& one : textures) one = make_texture(resource_of(counting_array()));
    auto* table = zeroed_memory<cudaTextureObject_t>(textures.size());
    cudaMemcpy(table, textures.data(), textures.size() * sizeof textures[0],
               cudaMemcpyHostToDevice);
    if (!fixed) cudaDestroyTextureObject(textures.back());
    from_memory<<<1, all_texels>>>(out, table);
    print_memory("table", out);
    from_an_argument<<<1, all_texels>>>(out, fixed ? texture : 0, 0);
    print_memory("argument", out);

    cudaArray_t freed = counting_array();
    const cudaSurfaceObject_t orphan = make_surface(freed);
    if (!fixed) cudaFreeArray(freed);
    on_freed_texels<<<1, all_texels>>>(orphan);

    cudaGraphicsResource_t shared[] = {register_image(make_gl_texture()),
                                       register_buffer(make_gl_buffer())};
    cudaGraphicsMapResources(2, shared);
    const cudaSurfaceObject_t surface = make_surface(mapped_array(shared[0]));
    float* buffer = mapped_floats(shared[1]);
    if (!fixed) cudaGraphicsUnmapResources(2, shared);
    on_gl_texels<<<1, all_texels>>>(surface);
    on_gl_memory<<<1, all_texels>>>(buffer);
    if (fixed) cudaGraphicsUnmapResources(2, shared);
    return exit_status();
}
