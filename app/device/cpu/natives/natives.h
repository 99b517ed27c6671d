// What translated code calls instead of doing itself: all that is long, rare, or the same for
// every kernel. A call serves a whole warp, so it costs little beside the work.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "core/image/array_kind.h"
#include "core/sampler/surface_address.h"
#include "device/cpu/abi.h"

namespace texscope::cpu {

/// Packs the options of a Native into its last argument, and back.
template <class Options>
u32 as_detail(const Options& options) {
    return bits_as<u32>(options);
}

/// The words that are loaded or stored start here. The rows before say where.
constexpr int data_row = 4;

enum class Rounding : u8 { nearest, zero, down, up, nearest_away };

struct alignas(4) AtomicOptions {
    enum class Operation : u8 { add, min, max, inc, dec, bit_and, bit_or, bit_xor, exch, cas };
    enum class Type : u8 { unsigned_integer, signed_integer, real, flushed_real, halves, bfloats };
    Operation operation;
    Type type;
    u8 bytes;
};

/// After a fetch's or a surface access's handle, its three coordinates and its data.
constexpr int layer_row = 8;
/// The level, or three parts of each of two gradients.
constexpr int level_row = 9;

struct ImageOptions {
    enum Flag : u8 { one_handle = 1, gathers = 2, has_level = 4, has_gradients = 8 };

    /// For a surface, the bytes; for a gather, the channel.
    u8 amount;
    Boundary boundary;
    /// Rows for what this lacks are not filled.
    Geometry geometry;
    u8 flags;

    bool has(Flag flag) const { return (flags & flag) != 0; }
};

enum class SmallFloat : u8 { half, bfloat, e4m3, e5m2, tf32, single };

struct alignas(4) NarrowOptions {
    SmallFloat format;
    Rounding rounding;
    bool stays_finite;
};

struct alignas(4) RoundedOptions {
    enum class Operation : u8 { add, multiply, fma, divide, root, from_signed, from_unsigned };
    Operation operation;
    Rounding rounding;
};

struct alignas(4) LibraryOptions {
    u16 function;
    bool is_double;
};

/// Unless a comment says more, the operands are in rows 0, 2 and 4, and the result is in row 0.
namespace natives {

// control.cpp
/// Makes the lanes wait for block `detail`.
void defer(Context& context, u32 lanes, u32 block);
/// Defers the lanes, if there are any, and sets the Frame to the lowest block that has some.
void schedule(Context& context, u32 lanes, u32 block);
void trap(Context& context, u32 lanes, u32 detail);
/// Nanoseconds, as one 64-bit scalar.
void read_clock(Context& context, u32 lanes, u32 detail);

// memory.cpp. Row 0 has the addresses: of 64 bits, or of 32 in shared memory.
void load(Context& context, u32 lanes, u32 bytes);
void store(Context& context, u32 lanes, u32 bytes);
void load_shared(Context& context, u32 lanes, u32 bytes);
void store_shared(Context& context, u32 lanes, u32 bytes);
/// All operands have 64 bits. The value from before is in row 2.
void atomic(Context& context, u32 lanes, u32 options);

// images.cpp. Row 0 has the handles, and rows 1 to 3 have x, y and z.
void fetch(Context& context, u32 lanes, u32 options);
void read_surface(Context& context, u32 lanes, u32 options);
void write_surface(Context& context, u32 lanes, u32 options);
/// The width, the height and the depth, as data.
void query_size(Context& context, u32 lanes, u32 options);

// arithmetic.cpp
/// Of 64 bits. The remainder is in row 2.
void divide(Context& context, u32 lanes, u32 is_signed);
void find_nth_bit(Context& context, u32 lanes, u32 detail);
/// From a SmallFloat to a float.
void widen(Context& context, u32 lanes, u32 format);
/// From a double. The result is in row 2.
void narrow(Context& context, u32 lanes, u32 options);
/// From a float, to the nearest.
void narrow_to_half(Context& context, u32 lanes, u32 detail);
/// On doubles.
void rounded(Context& context, u32 lanes, u32 options);

// math_library.cpp
void call_library(Context& context, u32 lanes, u32 options);

}  // namespace natives

/// For LibraryOptions. The name is the C library's for doubles.
std::optional<u16> library_function(std::string_view name);

/// A function that PTX can call without defining it. The words of its arguments are in the rows
/// from 0 on, and so are those of its result.
struct ExternalFunction {
    std::string_view name;
    Native native;
};
std::span<const ExternalFunction> check_functions();
std::span<const ExternalFunction> system_functions();
std::span<const ExternalFunction> probe_functions();
/// Null if there is none.
Native find_external_function(std::string_view name);

/// For Context::natives.
const Native* native_table();
u32 place_in_native_table(Native native);

}  // namespace texscope::cpu
