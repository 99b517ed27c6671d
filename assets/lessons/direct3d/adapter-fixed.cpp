// Registers a Direct3D 11 texture with CUDA. On Windows: nvcc FILE -ld3d11 -ldxgi
#include <d3d11.h>

#include <cuda_d3d11_interop.h>

#include "check.h"

int main() {
    IDXGIAdapter1* adapter = nullptr;
    IDXGIFactory1* factory = nullptr;
    CreateDXGIFactory1(IID_PPV_ARGS(&factory));
    int gpu = 0;
    for (UINT i = 0; SUCCEEDED(factory->EnumAdapters1(i, &adapter)); ++i) {
        if (cudaD3D11GetDevice(&gpu, adapter) == cudaSuccess) break;
    }
    if (!adapter) return std::puts("no adapter is a CUDA device"), 1;
    CHECK(cudaSetDevice(gpu));
    const D3D_DRIVER_TYPE type = D3D_DRIVER_TYPE_UNKNOWN;
    ID3D11Device* device = nullptr;
    if (FAILED(D3D11CreateDevice(adapter, type, nullptr, 0, nullptr, 0, D3D11_SDK_VERSION, &device,
                                 nullptr, nullptr)))
        return std::puts("there is no Direct3D device"), 1;

    D3D11_TEXTURE2D_DESC shape{};
    shape.Width = shape.Height = 256;
    shape.MipLevels = shape.ArraySize = shape.SampleDesc.Count = 1;
    shape.Format = DXGI_FORMAT_R8G8B8A8_UNORM;
    shape.BindFlags = D3D11_BIND_SHADER_RESOURCE;
    ID3D11Texture2D* texture = nullptr;
    device->CreateTexture2D(&shape, nullptr, &texture);
    cudaGraphicsResource_t resource = nullptr;
    if (CHECK(cudaGraphicsD3D11RegisterResource(&resource, texture,
                                                cudaGraphicsRegisterFlagsSurfaceLoadStore)))
        std::puts("registered");
}
