// Accesses fail as they do on a GPU: a misaligned one, and one beyond the block's shared memory.
#include <algorithm>
#include <atomic>

#include <cmath>
#include "device/cpu/natives/small_floats.h"
#include "device/cpu/sandbox/faults.h"
#include "device/cpu/texture/lane_loops.h"

namespace texscope::cpu {
namespace {

void require_aligned(u64 address, u32 bytes) {
    if ((address & (bytes - 1)) == 0) return;
    set_fault_result(cuda_result::misaligned_address);
    end_with_fault("made an access of {} bytes at a misaligned address", bytes);
}

/// The lanes that take no part get the first one's address, so that all can be read.
template <class Word>
TEXSCOPE_SHARED Word fill_in_and_join(Word* addresses, u32 lanes) {
    const Word first = addresses[std::countr_zero(lanes)];
    Word joined = 0;
    if (lanes != all_lanes) {
        TEXSCOPE_EVERY_LANE(lane)
        addresses[lane] = lane_flag(lanes, lane) != 0 ? addresses[lane] : first;
    }
    TEXSCOPE_EVERY_LANE(lane) joined |= addresses[lane];
    return joined;
}

TEXSCOPE_VECTOR_CODE void access_generic(Context& context, u32 lanes, u32 bytes, bool loads) {
    u64* const addresses = context.operand<u64>(0);
    require_aligned(fill_in_and_join(addresses, lanes), bytes);
    loads ? gather_lanes(bytes, &context.rows[data_row], 0, addresses)
          : scatter_lanes(bytes, &context.rows[data_row], lanes, 0, addresses);
}

TEXSCOPE_VECTOR_CODE void access_shared(Context& context, u32 lanes, u32 bytes, bool loads) {
    u32* const offsets = context.rows[0].lane;
    require_aligned(fill_in_and_join(offsets, lanes), bytes);
    u32 highest = 0;
    TEXSCOPE_EVERY_LANE(lane)
    highest = offsets[lane] > highest ? offsets[lane] : highest;
    if (highest >= context.shared_bytes)
        end_with_fault(
            "used byte {} of its shared memory, which has {}; check the index, or give it more "
            "with --shared",
            static_cast<i32>(highest), context.shared_bytes);
    loads ? gather_lanes(bytes, &context.rows[data_row], context.shared, offsets)
          : scatter_lanes(bytes, &context.rows[data_row], lanes, context.shared, offsets);
}

using Operation = AtomicOptions::Operation;
using Type = AtomicOptions::Type;

u64 combine_floats(u64 a, u64 b, const AtomicOptions& options) {
    const auto operate = [&](double x, double y) {
        return options.operation == Operation::add
                   ? x + y
                   : (options.operation == Operation::min ? std::fmin(x, y) : std::fmax(x, y));
    };
    if (options.bytes == 8) return bits_as<u64>(operate(bits_as<double>(a), bits_as<double>(b)));
    if (options.type == Type::halves || options.type == Type::bfloats) {
        const SmallFloat format =
            options.type == Type::halves ? SmallFloat::half : SmallFloat::bfloat;
        const auto half = [&](int shift) {
            return narrow_to_small_float(operate(widen_small_float(a >> shift & 0xffff, format),
                                                 widen_small_float(b >> shift & 0xffff, format)),
                                         {format, Rounding::nearest, false})
                   << shift;
        };
        return half(0) | half(16);
    }
    const auto flushed = [&](u64 bits) {
        return static_cast<u32>(options.type == Type::flushed_real && (bits & 0x7f800000) == 0
                                    ? bits & 0x80000000
                                    : bits);
    };
    const float sum = bits_as<float>(flushed(a)) + bits_as<float>(flushed(b));
    return std::isnan(sum) ? 0x7fffffff : flushed(bits_as<u32>(sum));
}

/// `a` is what memory holds.
u64 combine_atomically(u64 a, u64 b, u64 c, const AtomicOptions& options) {
    if (options.operation == Operation::exch) return b;
    if (options.operation == Operation::cas) return a == b ? c : a;
    if (options.type > Type::signed_integer) return combine_floats(a, b, options);
    const u64 sign = options.type == Type::signed_integer ? u64{1} << (8 * options.bytes - 1) : 0;
    switch (options.operation) {
        case Operation::min: return std::min(a ^ sign, b ^ sign) ^ sign;
        case Operation::max: return std::max(a ^ sign, b ^ sign) ^ sign;
        case Operation::inc: return a >= b ? 0 : a + 1;
        case Operation::dec: return a == 0 || a > b ? b : a - 1;
        case Operation::bit_and: return a & b;
        case Operation::bit_or: return a | b;
        case Operation::bit_xor: return a ^ b;
        default: return a + b;
    }
}

template <class Word>
void update_lanes(Context& context, u32 lanes, const AtomicOptions& options) {
    for_each_lane(lanes, [&](int lane) {
        const u64 address = context.operand<u64>(0)[lane];
        require_aligned(address, sizeof(Word));
        u64& operand = context.operand<u64>(2)[lane];
        const std::atomic_ref<Word> word(*reinterpret_cast<Word*>(address));
        Word before = word.load();
        while (!word.compare_exchange_weak(
            before, static_cast<Word>(combine_atomically(before, operand,
                                                         context.operand<u64>(4)[lane], options))))
            continue;
        operand = before;
    });
}

}  // namespace

void natives::load(Context& context, u32 lanes, u32 bytes) {
    access_generic(context, lanes, bytes, true);
}

void natives::store(Context& context, u32 lanes, u32 bytes) {
    access_generic(context, lanes, bytes, false);
}

void natives::load_shared(Context& context, u32 lanes, u32 bytes) {
    access_shared(context, lanes, bytes, true);
}

void natives::store_shared(Context& context, u32 lanes, u32 bytes) {
    access_shared(context, lanes, bytes, false);
}

void natives::atomic(Context& context, u32 lanes, u32 options) {
    const auto chosen = bits_as<AtomicOptions>(options);
    if (chosen.bytes == 2) update_lanes<u16>(context, lanes, chosen);
    if (chosen.bytes == 4) update_lanes<u32>(context, lanes, chosen);
    if (chosen.bytes == 8) update_lanes<u64>(context, lanes, chosen);
}

}  // namespace texscope::cpu
