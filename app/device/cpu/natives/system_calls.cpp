// The four functions that a GPU's driver gives to kernels.
#include <cstring>

#include "device/cpu/natives/external_call.h"
#include "device/cpu/natives/launch.h"
#include "device/cpu/sandbox/faults.h"

namespace texscope::cpu {
namespace {

/// Returns where the text starts in the call's own.
u64 keep_text(PrintfCall& call, u64& used, const char* text) {
    const u64 start = used;
    const std::size_t length = text != nullptr ? strnlen(text, printf_text_bytes - 1 - start) : 0;
    if (length > 0) std::memcpy(&call.text[start], text, length);
    used = std::min<u64>(start + length + 1, printf_text_bytes - 1);
    return start;
}

/// The format tells the size of each argument, and each is aligned to its size.
PrintfCall read_printf_call(const char* format, const u8* arguments) {
    PrintfCall call{};
    u64 used = 0;
    std::size_t offset = 0;
    keep_text(call, used, format);
    const auto take = [&](char kind) {
        const std::size_t bytes = kind == 'i' ? 4 : 8;
        if (call.argument_count == printf_arguments) return;
        u64& bits = call.arguments[call.argument_count];
        offset = (offset + bytes - 1) / bytes * bytes;
        std::memcpy(&bits, arguments + offset, bytes);
        offset += bytes;
        if (kind == 's') bits = keep_text(call, used, reinterpret_cast<const char*>(bits));
        call.kinds[call.argument_count++] = kind;
    };
    for (const char* at = call.text; (at = std::strchr(at, '%')) != nullptr; ++at) {
        bool is_long = false;
        for (++at; *at != 0 && std::strchr("-+ #0123456789.*hlLzjt", *at) != nullptr; ++at) {
            is_long = is_long || std::strchr("lzjt", *at) != nullptr;
            if (*at == '*') take('i');
        }
        if (*at == 0) break;
        if (*at == '%') continue;
        take(std::strchr("fFeEgGaA", *at) != nullptr
                 ? 'f'
                 : (*at == 's' ? 's' : (is_long || *at == 'p' ? 'l' : 'i')));
    }
    return call;
}

u32 number_of_thread(const Context& context, int lane) {
    const u32* const index = context.block_index;
    const u32 block =
        (index[2] * context.grid_size[1] + index[1]) * context.grid_size[0] + index[0];
    return block * context.block_size[0] * context.block_size[1] * context.block_size[2] +
           context.warp * warp_size + lane;
}

void print(Context& context, u32 lanes, u32 /*detail*/) {
    Launch& launch = *context.launch;
    const std::lock_guard lock(launch.mutex);
    for_each_lane(lanes, [&](int lane) {
        call_for_lane<const char*, const u8*>(
            context, lane, [&](const char* format, const u8* arguments) {
                PrintfCall call = read_printf_call(format, arguments);
                call.thread = number_of_thread(context, lane);
                if (launch.printf_calls++ < launch.most_printed) launch.printed.push_back(call);
                return call.argument_count;
            });
    });
}

u64 take_from(Heap& heap, u64 bytes) {
    constexpr u64 alignment = 16;
    if (bytes > heap.bytes) return 0;
    bytes = (std::max<u64>(bytes, 1) + alignment - 1) / alignment * alignment;
    // The end is tried first, so that a heap which only grows is not searched.
    u64 address =
        heap.taken.empty() ? heap.start : heap.taken.rbegin()->first + heap.taken.rbegin()->second;
    if (address + bytes > heap.start + heap.bytes) {
        address = heap.start;
        for (auto next = heap.taken.begin();
             next != heap.taken.end() && address + bytes > next->first; ++next)
            address = next->first + next->second;
    }
    if (address + bytes > heap.start + heap.bytes) return 0;
    heap.taken[address] = bytes;
    return address;
}

void allocate(Context& context, u32 lanes, u32 /*detail*/) {
    const std::lock_guard lock(context.launch->mutex);
    for_each_lane(lanes, [&](int lane) {
        call_for_lane<u64>(context, lane,
                           [&](u64 bytes) { return take_from(*context.launch->heap, bytes); });
    });
}

void release(Context& context, u32 lanes, u32 /*detail*/) {
    const std::lock_guard lock(context.launch->mutex);
    for_each_lane(lanes, [&](int lane) {
        call_for_lane<u64>(context, lane, [&](u64 address) {
            if (address != 0 && context.launch->heap->taken.erase(address) == 0)
                end_with_fault("freed the address {:#x}, which malloc did not give it", address);
        });
    });
}

void fail_assertion(Context& context, u32 lanes, u32 /*detail*/) {
    call_for_lane<const char*, const char*, u32>(
        context, std::countr_zero(lanes), [](const char* condition, const char* file, u32 line) {
            set_fault_result(cuda_result::assertion);
            end_with_fault("failed the assertion {} at {}:{}", condition, file, line);
        });
}

}  // namespace

std::span<const ExternalFunction> system_functions() {
    static constexpr ExternalFunction functions[] = {{"vprintf", print},
                                                     {"malloc", allocate},
                                                     {"free", release},
                                                     {"__assertfail", fail_assertion}};
    return functions;
}

}  // namespace texscope::cpu
