// The stages that need DXGI and Direct3D 11. Nothing is released: the process ends after them.
#include <d3d11.h>
#include <dxgi.h>
#include <fmt/format.h>

#include <cstring>

#include "doctor/causes.h"
#include "doctor/driver.h"
#include "doctor/round_trip.h"
#include "doctor/windows/windows_probe.h"

namespace texscope::doctor {
namespace {

void require_success(HRESULT result, std::string_view call) {
    if (FAILED(result))
        throw SystemError(
            fmt::format("{} failed with {:#010x}", call, static_cast<std::uint32_t>(result)));
}

std::string list_adapters(Probe& probe, std::vector<IDXGIAdapter1*>& handles) {
    IDXGIFactory1* factory = nullptr;
    require_success(CreateDXGIFactory1(IID_PPV_ARGS(&factory)), "CreateDXGIFactory1");
    std::vector<std::string> lines;
    IDXGIAdapter1* adapter = nullptr;
    for (UINT index = 0; SUCCEEDED(factory->EnumAdapters1(index, &adapter)); ++index) {
        DXGI_ADAPTER_DESC1 about{};
        require_success(adapter->GetDesc1(&about), "GetDesc1");
        handles.push_back(adapter);
        probe.adapters.push_back({to_utf8(about.Description), fmt::format("{:04x}", about.VendorId),
                                  (about.Flags & DXGI_ADAPTER_FLAG_SOFTWARE) != 0});
        lines.push_back(fmt::format("{}: {}{}", index, probe.adapters.back().name,
                                    index == 0 ? " (the default)" : ""));
    }
    if (lines.empty()) throw SystemError("EnumAdapters1 gives none");
    return fmt::format("{}", fmt::join(lines, "\n"));
}

std::string pair_adapters(Probe& probe, const std::vector<IDXGIAdapter1*>& handles) {
    std::string refusal;
    bool has_pair = false;
    for (std::size_t index = 0; index < handles.size(); ++index) {
        try {
            int device = 0;
            Driver::get().call("cuD3D11GetDevice", &device,
                               static_cast<IDXGIAdapter*>(handles[index]));
            probe.adapters[index].cuda_device = device;
            has_pair = true;
        } catch (const DriverError& error) {
            refusal = error.what();
        }
    }
    if (!has_pair) throw SystemError("for every adapter, " + refusal);
    return fmt::format("{}", fmt::join(describe_adapters(probe), "\n"));
}

std::string direct3d_round_trip(IDXGIAdapter1* adapter, int cuda_device) {
    constexpr UINT row_bytes = trip_side * sizeof(std::uint32_t);
    constexpr unsigned surface_load_store = 4;
    ID3D11Device* device = nullptr;
    ID3D11DeviceContext* context = nullptr;
    require_success(D3D11CreateDevice(adapter, D3D_DRIVER_TYPE_UNKNOWN, nullptr, 0, nullptr, 0,
                                      D3D11_SDK_VERSION, &device, nullptr, &context),
                    "D3D11CreateDevice");
    const TripTexels first = first_trip_texels();
    const D3D11_SUBRESOURCE_DATA rows{first.data(), row_bytes};
    D3D11_TEXTURE2D_DESC shape{trip_side,
                               trip_side,
                               1,
                               1,
                               DXGI_FORMAT_R8G8B8A8_UNORM,
                               {1, 0},
                               D3D11_USAGE_DEFAULT,
                               D3D11_BIND_SHADER_RESOURCE};
    ID3D11Texture2D* texture = nullptr;
    require_success(device->CreateTexture2D(&shape, &rows, &texture), "CreateTexture2D");

    const Driver& driver = Driver::get();
    driver.use_device(cuda_device);
    void* resource = nullptr;
    driver.call("cuGraphicsD3D11RegisterResource", &resource, static_cast<ID3D11Resource*>(texture),
                surface_load_store);
    const TripTexels in_cuda = invert_in_cuda(resource);

    shape.Usage = D3D11_USAGE_STAGING;
    shape.BindFlags = 0;
    shape.CPUAccessFlags = D3D11_CPU_ACCESS_READ;
    ID3D11Texture2D* staging = nullptr;
    require_success(device->CreateTexture2D(&shape, nullptr, &staging), "CreateTexture2D");
    context->CopyResource(staging, texture);
    D3D11_MAPPED_SUBRESOURCE mapped{};
    require_success(context->Map(staging, 0, D3D11_MAP_READ, 0, &mapped), "Map");
    TripTexels read_back{};
    for (std::size_t y = 0; y < trip_side; ++y)
        std::memcpy(&read_back.at(y * trip_side),
                    static_cast<const char*>(mapped.pData) + y * mapped.RowPitch, row_bytes);
    driver.call("cuGraphicsUnregisterResource", resource);
    return judge_trip("Direct3D", in_cuda, read_back);
}

}  // namespace

void probe_direct3d(Prober& prober) {
    Probe& probe = prober.probe;
    std::vector<IDXGIAdapter1*> handles;
    if (!prober.step(Stage::adapters, [&] { return list_adapters(probe, handles); }) ||
        !probe.passed(Stage::context) ||
        !prober.step(Stage::adapter_device, [&] { return pair_adapters(probe, handles); }))
        return;
    for (std::size_t index = 0; index < handles.size(); ++index) {
        if (const int device = probe.adapters[index].cuda_device; device >= 0)
            prober.step(Stage::round_trip, device,
                        [&] { return direct3d_round_trip(handles[index], device); });
    }
}

}  // namespace texscope::doctor
