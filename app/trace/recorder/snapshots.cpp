#include "trace/recorder/snapshots.h"

#include <cstring>

#include "core/image/npy_header.h"
#include "trace/recorder/event_log.h"
#include "trace/recorder/files.h"
#include "trace/recorder/pacing.h"

namespace texscope::recorder {
namespace {

constexpr u64 staging_bytes = 8 << 20;
/// One huge allocation, such as a framework's pool, must not use up the budget of all the rest.
constexpr u64 budget_parts = 4;
constexpr u64 always_allowed_bytes = 1 << 20;
constexpr u64 longest_npy_header = 256;

/// Snapshots are copied on a separate stream into pinned memory, so that they neither wait for the
/// program's work nor block it.
struct Staging {
    CUstream stream = nullptr;
    void* memory = nullptr;
};

std::map<CUcontext, Staging>& stagings = *new std::map<CUcontext, Staging>;
/// The snapshot being assembled; reused to keep its capacity.
std::string& file = *new std::string;

CUresult prepare(Staging& staging) {
    CUresult result = CUDA_SUCCESS;
    if (staging.stream == nullptr)
        result = TEXSCOPE_DRIVER(cuStreamCreate, &staging.stream, CU_STREAM_NON_BLOCKING);
    if (result == CUDA_SUCCESS && staging.memory == nullptr)
        result = TEXSCOPE_DRIVER(cuMemHostAlloc, &staging.memory, staging_bytes, 0U);
    return result;
}

/// Waits for a copy into the staging memory and appends it to `file`. `result` is the copy call's.
CUresult collect(CUresult result, const Staging& staging, u64 bytes) {
    if (result != CUDA_SUCCESS) return result;
    while ((result = TEXSCOPE_DRIVER(cuStreamQuery, staging.stream)) == CUDA_ERROR_NOT_READY)
        continue;
    file.append(static_cast<const char*>(staging.memory), bytes);
    return result;
}

CUresult read_memory(u64 address, u64 size, const Staging& staging) {
    file = npy_header({Numeric::uint, 1, 1}, {size});
    CUresult result = CUDA_SUCCESS;
    for (u64 done = 0; done < size && result == CUDA_SUCCESS; done += staging_bytes) {
        const u64 bytes = std::min(staging_bytes, size - done);
        result = collect(TEXSCOPE_DRIVER(cuMemcpyAsync, address_of(staging.memory), address + done,
                                         bytes, staging.stream),
                         staging, bytes);
    }
    return result;
}

CUresult read_level(const Resource& array, std::size_t level, const Staging& staging) {
    CUarray handle = array.levels[level];
    CUresult result = CUDA_SUCCESS;
    // Get the mapped array again: the program may be using one from an earlier map, which CUDA does
    // not guarantee to be valid.
    if (const Resource* registration = Registry::get().find(array.parent);
        registration != nullptr && array.kind == Kind::array) {
        result = TEXSCOPE_DRIVER(cuGraphicsSubResourceGetMappedArray, &handle,
                                 reinterpret_cast<CUgraphicsResource>(registration->handle),
                                 array.mapped_layer, array.mapped_level);
    }
    CUDA_ARRAY3D_DESCRIPTOR size{};
    if (result == CUDA_SUCCESS) result = TEXSCOPE_DRIVER(cuArray3DGetDescriptor, &size, handle);
    if (result != CUDA_SUCCESS) return result;
    const u64 height = std::max<u64>(size.Height, 1);
    const u64 depth = std::max<u64>(size.Depth, 1);
    std::vector<u64> shape{height, size.Width, array.texel->channels};
    if (size.Depth > 0) shape.insert(shape.begin(), depth);
    file = npy_header(*array.texel, shape);

    CUDA_MEMCPY3D copy{};
    copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.srcArray = handle;
    copy.dstMemoryType = CU_MEMORYTYPE_HOST;
    copy.dstHost = staging.memory;
    copy.dstPitch = copy.WidthInBytes = size.Width * array.texel->bytes();
    // Copy whole slices if they fit in the staging memory, otherwise some rows of one slice at a
    // time.
    const u64 rows_at_once = staging_bytes / copy.WidthInBytes;
    const u64 slices_at_once = std::max<u64>(rows_at_once / height, 1);
    for (copy.srcZ = 0; copy.srcZ < depth; copy.srcZ += slices_at_once) {
        for (copy.srcY = 0; copy.srcY < height && result == CUDA_SUCCESS;
             copy.srcY += rows_at_once) {
            copy.dstHeight = copy.Height = std::min<u64>(rows_at_once, height - copy.srcY);
            copy.Depth = std::min<u64>(slices_at_once, depth - copy.srcZ);
            result = collect(TEXSCOPE_DRIVER(cuMemcpy3DAsync, &copy, staging.stream), staging,
                             copy.WidthInBytes * copy.Height * copy.Depth);
        }
    }
    return result;
}

template <class Word>
void count_non_finite(std::string_view bytes, int channels, Word exponent, StoredTexels& stored) {
    const auto is_non_finite = [&](u64 index) {
        Word word = 0;
        std::memcpy(&word, &bytes[index * sizeof word], sizeof word);
        return (word & exponent) == exponent;
    };
    // Most snapshots have none, and this loop is vectorised.
    Word any = 0;
#pragma omp simd reduction(| : any)
    for (u64 i = 0; i < bytes.size() / sizeof(Word); ++i)
        any |= static_cast<Word>(is_non_finite(i));
    u64 last = ~u64{0};
    for (u64 i = 0; any != 0 && i < bytes.size() / sizeof(Word); ++i) {
        if (!is_non_finite(i) || i / channels == last) continue;
        last = i / channels;
        if (stored.non_finite++ == 0) stored.first_non_finite = last;
    }
}

StoredTexels summary_of_file(const std::optional<TexelLayout>& texel) {
    StoredTexels stored{hash_of(file)};
    if (!texel || texel->numeric != Numeric::floating) return stored;
    const std::string_view bytes = std::string_view(file).substr(file.find("\n", 10) + 1);
    if (texel->channel_bytes == 2) count_non_finite<u16>(bytes, texel->channels, 0x7c00, stored);
    if (texel->channel_bytes == 4)
        count_non_finite<u32>(bytes, texel->channels, 0x7f800000, stored);
    if (texel->channel_bytes == 8)
        count_non_finite<u64>(bytes, texel->channels, u64{0x7ff} << 52, stored);
    return stored;
}

}  // namespace

u64 bytes_of(const Resource& resource) {
    const CUDA_ARRAY3D_DESCRIPTOR& size = resource.description;
    return resource.kind == Kind::memory
               ? resource.bytes
               : size.Width * std::max<u64>(size.Height, 1) * std::max<u64>(size.Depth, 1) *
                     resource.texel->bytes();
}

std::string take_snapshots(Resource& resource, bool is_after_launch,
                           std::vector<JsonObject>& taken) {
    constexpr const char* no_room = "there was no more room for snapshots";
    if (control().budget_reached) return no_room;
    if (bytes_of(resource) >
        std::max(control().budget_bytes / budget_parts, always_allowed_bytes)) {
        std::string why =
            fmt::format("something of {} MiB is not read, as it is over a quarter of --budget",
                        bytes_of(resource) >> 20);
        if (resource.stored.empty()) write_note(why);
        resource.stored.resize(1);
        return why;
    }
    const i64 start = nanoseconds_now();
    resource.skipped_call = 0;
    Staging& staging = stagings[resource.context];
    file.reserve(bytes_of(resource) + longest_npy_header);
    resource.stored.resize(std::max<std::size_t>(resource.levels.size(), 1));
    for (std::size_t level = 0; level < resource.stored.size(); ++level) {
        CUresult result = prepare(staging);
        if (result == CUDA_SUCCESS)
            result = resource.kind == Kind::memory
                         ? read_memory(resource.handle, resource.bytes, staging)
                         : read_level(resource, level, staging);
        if (result != CUDA_SUCCESS)
            return "reading texels failed with " + driver_error_name(result);
        const StoredTexels now = summary_of_file(resource.texel);
        if (now == resource.stored[level]) continue;
        if (!store_snapshot({resource.id, static_cast<u32>(level), now.hash, is_after_launch},
                            file))
            return no_room;
        if (now.non_finite > 0 && resource.stored[level].non_finite == 0)
            snapshot_ledger().note_mistake(fmt::format("NaN in {}", resource.id));
        resource.stored[level] = now;
        JsonObject& snapshot = taken.emplace_back()
                                   .add("resource", resource.id)
                                   .add("level", level)
                                   .add("hash", now.hash);
        if (now.non_finite > 0)
            snapshot.add("non_finite", now.non_finite)
                .add("first_non_finite", now.first_non_finite);
    }
    resource.is_stale = false;
    resource.read_at_launch = Registry::get().launches;
    count_reading_time(nanoseconds_now() - start);
    return {};
}

void write_snapshots(const std::vector<JsonObject>& taken, u64 call, std::string_view when,
                     std::string& lines) {
    for (const JsonObject& snapshot : taken)
        lines += event("snapshot").add("call", call).add("when", when).merge(snapshot).line();
}

JsonObject record_variable(const ModuleVariable& variable, CUcontext context,
                           std::vector<Id>& reached) {
    constexpr u64 most_bytes_in_log = 256;
    constexpr u64 most_bytes = 16 << 20;
    JsonObject json = JsonObject().add("name", variable.name);
    Staging& staging = stagings[context];
    if (variable.bytes > most_bytes || prepare(staging) != CUDA_SUCCESS ||
        read_memory(variable.address, variable.bytes, staging) != CUDA_SUCCESS)
        return json;
    const std::string_view value = std::string_view(file).substr(file.size() - variable.bytes);
    for (u64 at = 0, word = 0; at + sizeof word <= std::min<u64>(value.size(), 64 << 10);
         at += sizeof word) {
        std::memcpy(&word, &value[at], sizeof word);
        if (const Resource* memory = Registry::get().memory_holding(word))
            reached.push_back(memory->id);
    }
    if (value.size() <= most_bytes_in_log) return json.add("bytes", hexadecimal_bytes(value));
    const std::string hash = hash_of(file);
    return store_value(hash, file) ? json.add("hash", hash) : json;
}

void forget_staging(CUcontext context) { stagings.erase(context); }

}  // namespace texscope::recorder
