// The arguments of the calls that matter for textures, as the program wrote them.
#include <cuda_runtime_api.h>

#include "trace/recorder/call.h"

namespace texscope::recorder {
namespace {

constexpr unsigned most_resources_listed = 16;

template <class Value>
auto shown(const Value& value) {
    if constexpr (std::is_same_v<Value, cudaMemcpyKind>) {
        constexpr const char* names[] = {"HostToHost", "HostToDevice", "DeviceToHost",
                                         "DeviceToDevice", "Default"};
        return static_cast<unsigned>(value) < 5 ? std::string("cudaMemcpy") + names[value]
                                                : std::to_string(value);
    } else if constexpr (std::is_same_v<Value, const char*>) {
        return value != nullptr ? value : "";
    } else if constexpr (std::is_same_v<Value, dim3>) {
        return fmt::format("({}, {}, {})", value.x, value.y, value.z);
    } else if constexpr (std::is_same_v<Value, cudaExtent>) {
        return fmt::format("({}, {}, {})", value.width, value.height, value.depth);
    } else if constexpr (std::is_same_v<Value, const cudaChannelFormatDesc*>) {
        constexpr const char* kinds[] = {"signed", "unsigned", "float"};
        if (value == nullptr) return std::string("0x0");
        return fmt::format(
            "{{{}, {}, {}, {}, {}}}", value->x, value->y, value->z, value->w,
            static_cast<unsigned>(value->f) < 3 ? kinds[value->f] : std::to_string(value->f));
    } else if constexpr (std::is_pointer_v<Value>) {
        return hexadecimal(address_of(value));
    } else if constexpr (std::is_enum_v<Value>) {
        return static_cast<int>(value);
    } else {
        return value;
    }
}

/// Lists the members of descriptor structs, because a failed call's event has no resource or copy
/// that would show them.
template <class Value>
bool add_members(JsonObject& json, const Value& value) {
    if constexpr (requires { value->NumChannels; }) {
        if (value == nullptr) return false;
        json.add("Width", value->Width).add("Height", value->Height);
        if constexpr (requires { value->Depth; })
            json.add("Depth", value->Depth).add("Flags", value->Flags);
        json.add("Format", hexadecimal(value->Format)).add("NumChannels", value->NumChannels);
        return true;
    } else if constexpr (requires { value->WidthInBytes; }) {
        if (value == nullptr) return false;
        json.add("srcXInBytes", value->srcXInBytes)
            .add("srcY", value->srcY)
            .add("srcPitch", value->srcPitch);
        json.add("dstXInBytes", value->dstXInBytes)
            .add("dstY", value->dstY)
            .add("dstPitch", value->dstPitch);
        json.add("WidthInBytes", value->WidthInBytes).add("Height", value->Height);
        if constexpr (requires { value->Depth; }) json.add("Depth", value->Depth);
        return true;
    } else if constexpr (std::is_same_v<Value, const cudaMemcpy3DParms*>) {
        if (value == nullptr) return false;
        json.add("srcArray", shown(value->srcArray)).add("srcPtr.pitch", value->srcPtr.pitch);
        json.add("dstArray", shown(value->dstArray)).add("dstPtr.pitch", value->dstPtr.pitch);
        json.add("extent", shown(value->extent)).add("kind", shown(value->kind));
        return true;
    } else {
        return false;
    }
}

/// A prefix on the name sets the format: `*` is an output parameter, `#` is hexadecimal, `[` is an
/// array whose length is the previous argument, and `-` is omitted.
template <class Value>
void add_argument(Call& call, std::string_view name, const Value& value, unsigned& last_count) {
    JsonObject& json = call.arguments;
    if (name == "-" || add_members(json, value)) return;
    if constexpr (std::is_integral_v<Value>) {
        last_count = static_cast<unsigned>(value);
        if (name.starts_with('#')) return void(json.add(name.substr(1), hexadecimal(value)));
    }
    using Target = std::remove_pointer_t<Value>;
    if constexpr (std::is_pointer_v<Value> &&
                  (std::is_pointer_v<Target> || std::is_integral_v<Target>)) {
        if (name.starts_with('*')) {
            unsigned unused = 0;
            if (call.succeeded && value != nullptr)
                add_argument(call, name.substr(1), *value, unused);
            return;
        }
        if (name.starts_with('[')) {
            std::string items;
            for (unsigned i = 0;
                 value != nullptr && i < std::min(last_count, most_resources_listed); ++i)
                items += fmt::format("{}{}", i > 0 ? ", " : "", shown(value[i]));
            return void(json.add(name.substr(1), "{" + items + "}"));
        }
    }
    json.add(name, shown(value));
}

template <class Function>
void list(HookTable& table, HookTable::Named<Function> function, std::string_view names) {
    table.hooks[function.symbol].list_arguments =
        HookTable::unpacking<Function>([names](Call& call, auto... values) {
            std::string_view rest = names;
            unsigned last_count = 0;
            const auto add = [&](const auto& value) {
                const std::string_view name = rest.substr(0, rest.find(' '));
                rest.remove_prefix(std::min(name.size() + 1, rest.size()));
                if (!name.empty()) add_argument(call, name, value, last_count);
            };
            (add(values), ...);
        });
}

#define TEXSCOPE_LIST(function, names) list(table, TEXSCOPE_NAMED(function), names)

void list_runtime(HookTable& table) {
    TEXSCOPE_LIST(cudaSetDevice, "device");
    TEXSCOPE_LIST(cudaMalloc, "*devPtr size");
    TEXSCOPE_LIST(cudaMallocManaged, "*devPtr size flags");
    TEXSCOPE_LIST(cudaMallocAsync, "*devPtr size stream");
    TEXSCOPE_LIST(cudaMallocPitch, "*devPtr *pitch width height");
    TEXSCOPE_LIST(cudaMalloc3D, "- extent");
    TEXSCOPE_LIST(cudaMallocArray, "*array desc width height flags");
    TEXSCOPE_LIST(cudaMalloc3DArray, "*array desc extent flags");
    TEXSCOPE_LIST(cudaMallocMipmappedArray, "*mipmappedArray desc extent numLevels flags");
    TEXSCOPE_LIST(cudaGetMipmappedArrayLevel, "*levelArray mipmappedArray level");
    TEXSCOPE_LIST(cudaFree, "devPtr");
    TEXSCOPE_LIST(cudaFreeArray, "array");
    TEXSCOPE_LIST(cudaFreeMipmappedArray, "mipmappedArray");
    TEXSCOPE_LIST(cudaCreateTextureObject, "*texObject");
    TEXSCOPE_LIST(cudaCreateSurfaceObject, "*surfObject");
    TEXSCOPE_LIST(cudaDestroyTextureObject, "texObject");
    TEXSCOPE_LIST(cudaDestroySurfaceObject, "surfObject");
    TEXSCOPE_LIST(cudaMemcpy, "dst src count kind");
    TEXSCOPE_LIST(cudaMemcpyAsync, "dst src count kind stream");
    TEXSCOPE_LIST(cudaMemcpy2D, "dst dpitch src spitch width height kind");
    TEXSCOPE_LIST(cudaMemcpy2DAsync, "dst dpitch src spitch width height kind stream");
    TEXSCOPE_LIST(cudaMemcpy2DToArray, "dst wOffset hOffset src spitch width height kind");
    TEXSCOPE_LIST(cudaMemcpy2DToArrayAsync,
                  "dst wOffset hOffset src spitch width height kind stream");
    TEXSCOPE_LIST(cudaMemcpy2DFromArray, "dst dpitch src wOffset hOffset width height kind");
    TEXSCOPE_LIST(cudaMemcpy2DFromArrayAsync,
                  "dst dpitch src wOffset hOffset width height kind stream");
    TEXSCOPE_LIST(cudaMemcpy2DArrayToArray,
                  "dst wOffsetDst hOffsetDst src wOffsetSrc hOffsetSrc width height kind");
    TEXSCOPE_LIST(cudaMemcpy3D, "p");
    TEXSCOPE_LIST(cudaMemcpy3DAsync, "p stream");
    TEXSCOPE_LIST(cudaMemcpyToSymbol, "symbol src count offset kind");
    TEXSCOPE_LIST(cudaMemset, "devPtr value count");
    TEXSCOPE_LIST(cudaMemsetAsync, "devPtr value count stream");
    TEXSCOPE_LIST(cudaMemset2D, "devPtr pitch value width height");
    TEXSCOPE_LIST(cudaLaunchKernel, "- gridDim blockDim - sharedMem stream");
    TEXSCOPE_LIST(cudaStreamSynchronize, "stream");
    TEXSCOPE_LIST(cudaGraphicsUnregisterResource, "resource");
    TEXSCOPE_LIST(cudaGraphicsResourceSetMapFlags, "resource flags");
    TEXSCOPE_LIST(cudaGraphicsMapResources, "count [resources stream");
    TEXSCOPE_LIST(cudaGraphicsUnmapResources, "count [resources stream");
    TEXSCOPE_LIST(cudaGraphicsSubResourceGetMappedArray, "*array resource arrayIndex mipLevel");
    TEXSCOPE_LIST(cudaGraphicsResourceGetMappedPointer, "*devPtr *size resource");
    TEXSCOPE_LIST(cudaGraphicsResourceGetMappedMipmappedArray, "*mipmappedArray resource");
    // It is deprecated, but common.
    list(table,
         HookTable::Named<void(void*, u64, u64, void*, u64, cudaMemcpyKind)>{"cudaMemcpyToArray"},
         "dst wOffset hOffset src count kind");
}

void list_driver(HookTable& table) {
    TEXSCOPE_LIST(cuModuleGetFunction, "*hfunc hmod name");
    TEXSCOPE_LIST(cuMemAlloc, "*#dptr bytesize");
    TEXSCOPE_LIST(cuMemAllocPitch, "*#dptr *pitch WidthInBytes Height ElementSizeBytes");
    TEXSCOPE_LIST(cuMemFree, "#dptr");
    TEXSCOPE_LIST(cuArrayCreate, "*handle desc");
    TEXSCOPE_LIST(cuArray3DCreate, "*handle desc");
    TEXSCOPE_LIST(cuMipmappedArrayCreate, "*handle desc numMipmapLevels");
    TEXSCOPE_LIST(cuMipmappedArrayGetLevel, "*levelArray hMipmappedArray level");
    TEXSCOPE_LIST(cuArrayDestroy, "hArray");
    TEXSCOPE_LIST(cuTexObjectCreate, "*texObject");
    TEXSCOPE_LIST(cuSurfObjectCreate, "*surfObject");
    TEXSCOPE_LIST(cuTexObjectDestroy, "texObject");
    TEXSCOPE_LIST(cuSurfObjectDestroy, "surfObject");
    TEXSCOPE_LIST(cuMemcpyHtoD, "#dstDevice srcHost ByteCount");
    TEXSCOPE_LIST(cuMemcpyDtoH, "dstHost #srcDevice ByteCount");
    TEXSCOPE_LIST(cuMemcpyDtoD, "#dstDevice #srcDevice ByteCount");
    TEXSCOPE_LIST(cuMemcpyHtoA, "dstArray dstOffset srcHost ByteCount");
    TEXSCOPE_LIST(cuMemcpyAtoH, "dstHost srcArray srcOffset ByteCount");
    TEXSCOPE_LIST(cuMemcpy2D, "copy");
    TEXSCOPE_LIST(cuMemcpy2DUnaligned, "copy");
    TEXSCOPE_LIST(cuMemcpy2DAsync, "copy hStream");
    TEXSCOPE_LIST(cuMemcpy3D, "copy");
    TEXSCOPE_LIST(cuMemcpy3DAsync, "copy hStream");
    TEXSCOPE_LIST(cuLaunchKernel, "f - - - - - - sharedMemBytes hStream");
    TEXSCOPE_LIST(cuStreamSynchronize, "hStream");
    TEXSCOPE_LIST(cuGraphicsUnregisterResource, "resource");
    TEXSCOPE_LIST(cuGraphicsResourceSetMapFlags, "resource flags");
    TEXSCOPE_LIST(cuGraphicsMapResources, "count [resources hStream");
    TEXSCOPE_LIST(cuGraphicsUnmapResources, "count [resources hStream");
    TEXSCOPE_LIST(cuGraphicsSubResourceGetMappedArray, "*array resource arrayIndex mipLevel");
    TEXSCOPE_LIST(cuGraphicsResourceGetMappedPointer, "*#devPtr *size resource");
}

}  // namespace

void hook_arguments(HookTable& table) {
    list_runtime(table);
    list_driver(table);
    // These are declared in headers that need GL's.
    for (const char* symbol : {"cudaGraphicsGLRegisterImage", "cuGraphicsGLRegisterImage"})
        list(table, HookTable::Named<void(void**, u32, u32, u32)>{symbol},
             "*resource image #target flags");
    for (const char* symbol : {"cudaGraphicsGLRegisterBuffer", "cuGraphicsGLRegisterBuffer"})
        list(table, HookTable::Named<void(void**, u32, u32)>{symbol}, "*resource buffer flags");
}

}  // namespace texscope::recorder
