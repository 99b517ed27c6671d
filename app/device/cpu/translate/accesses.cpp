// Loads, stores and atomics, and accesses to textures and surfaces.
#include <algorithm>
#include <cstddef>

#include "core/text.h"
#include "device/cpu/translate/emitter.h"
#include "instrument/analysis/access.h"

namespace texscope::cpu {
namespace {

using ptx::Operand;

/// What an access moves, as its registers have it.
struct Payload {
    std::vector<Operand> elements;
    std::string_view type;
    int element_bits;

    u32 bytes() const { return static_cast<u32>(elements.size() * element_bits / 8); }
};

Payload payload_of(Emitter& e, std::size_t index) {
    const std::string_view type = e.instruction().type();
    Payload payload{e.operand(index).elements(), type, 8 * ptx::type_bytes(type)};
    if (!std::has_single_bit(payload.bytes()) || payload.bytes() > 16 || payload.element_bits > 64)
        e.refuse();
    return payload;
}

Value read_element(Emitter& e, const Operand& element, const Payload& payload) {
    if (element.text == "_") return e.ir.integer(payload.element_bits, 0);
    return is_one_of(payload.type, "f32 f64")
               ? e.read_float(element, payload.element_bits).as_integer()
               : e.read(element, payload.element_bits);
}

void put_payload(Emitter& e, const Payload& payload) {
    Value word;
    int at = 0;
    for (const Operand& element : payload.elements) {
        const Value value = read_element(e, element, payload);
        word = at % 32 == 0 ? value.resized(32) : word | value.resized(32) << at % 32;
        if (payload.element_bits == 64) e.put(data_row + at / 32 + 1, (value >> 32).resized(32));
        const int row = data_row + at / 32;
        at += payload.element_bits;
        if (at % 32 == 0 || &element == &payload.elements.back()) e.put(row, word);
    }
}

void take_payload(Emitter& e, const Payload& payload) {
    for (int at = 0; const Operand& element : payload.elements) {
        Value value = (e.get(data_row + at / 32, 32) >> at % 32).resized(payload.element_bits);
        if (payload.element_bits == 64)
            value = value | e.get(data_row + at / 32 + 1, 32).resized(64) << 32;
        e.write(element, value, payload.type.starts_with('s'));
        at += payload.element_bits;
    }
}

const Operand& inside_brackets(Emitter& e, std::size_t index) {
    const Operand& address = e.operand(index);
    if (address.kind != Operand::Kind::address || e.has("shared::cluster")) e.refuse();
    return address.parts[0];
}

/// One load serves all lanes.
void load_scalars(Emitter& e, const Payload& payload, Value address) {
    // A misaligned address is made one that no memory has, so that it faults as on a GPU.
    if (e.instruction().space() != "param")
        address = address | (address & (payload.bytes() - 1)) << 52;
    for (int at = 0; const Operand& element : payload.elements) {
        const Value value = e.ir.load(address, at / 8, payload.element_bits);
        if (!e.instruction().modifier_among("volatile relaxed acquire").empty())
            LLVMSetVolatile(value.ref(), 1);
        e.write(element, value, payload.type.starts_with('s'));
        at += payload.element_bits;
    }
}

void load_or_store(Emitter& e) {
    const bool loads = !e.is("st");
    const bool is_shared = e.instruction().space() == "shared";
    const Payload payload = payload_of(e, loads ? 0 : 1);
    const Value address = e.read(inside_brackets(e, loads ? 1 : 0), is_shared ? 32 : 64);
    if (e.has("async") || e.has("bulk")) e.refuse();
    if (loads && !is_shared && !address.is_varying()) return load_scalars(e, payload, address);
    e.put(0, address);
    if (!loads) put_payload(e, payload);
    e.call(loads ? (is_shared ? natives::load_shared : natives::load)
                 : (is_shared ? natives::store_shared : natives::store),
           payload.bytes());
    if (loads) take_payload(e, payload);
}

AtomicOptions atomic_options(Emitter& e, const Payload& payload) {
    using Type = AtomicOptions::Type;
    const std::vector<std::string_view> names =
        split("add min max inc dec and or xor exch cas", ' ');
    const auto name = std::ranges::find_if(names, [&](std::string_view one) { return e.has(one); });
    if (name == names.end() || e.has("async") || payload.element_bits < 16) e.refuse();
    Type type = payload.type.starts_with('s') ? Type::signed_integer : Type::unsigned_integer;
    if (payload.type.starts_with('f')) type = Type::real;
    if (payload.type == "f32" && e.instruction().space() != "shared") type = Type::flushed_real;
    if (payload.type.starts_with("f16")) type = Type::halves;
    if (payload.type.starts_with("bf16")) type = Type::bfloats;
    return {static_cast<AtomicOptions::Operation>(name - names.begin()), type,
            static_cast<u8>(payload.element_bits / 8)};
}

void atomic(Emitter& e) {
    const std::size_t first = e.is("atom") ? 1 : 0;
    const Payload payload = payload_of(e, first + 1);
    const AtomicOptions options = atomic_options(e, payload);
    Value address = e.read(inside_brackets(e, first), 64);
    // An offset beyond all shared memory lands in the gap after it.
    if (e.instruction().space() == "shared")
        address = e.context_field(offsetof(Context, shared), 64) +
                  minimum(address.resized(32), e.ir.word(shared_memory_bytes)).resized(64);
    const std::vector<Operand> targets =
        e.is("atom") ? e.operand(0).elements() : std::vector<Operand>();
    std::vector<Value> values;
    for (const Operand& element : payload.elements)
        values.push_back(read_element(e, element, payload));
    for (std::size_t i = 0; i < values.size(); ++i) {
        e.put(0, address + i * options.bytes);
        e.put(2, values[i].resized(64));
        if (e.has("cas")) e.put(4, read_element(e, e.operand(first + 2), payload).resized(64));
        e.call(natives::atomic, as_detail(options));
        if (i < targets.size()) e.write(targets[i], e.get(2, 64).resized(payload.element_bits));
    }
}

void convert_address(Emitter& e) {
    const Value address = e.read(1, 64);
    if (e.has("shared::cluster")) e.refuse();
    if (e.instruction().space() != "shared") return e.result(address);
    const Value base = e.context_field(offsetof(Context, shared), 64);
    e.result(e.has("to") ? address - base : address + base);
}

void test_space(Emitter& e) {
    const auto is_in = [&](std::size_t start, Value bytes) {
        return is_less(e.read(1, 64) - e.context_field(start, 64), bytes);
    };
    const Value is_shared = is_in(offsetof(Context, shared), e.ir.integer(64, shared_memory_bytes));
    const Value is_local =
        is_in(offsetof(Context, local), e.context_field(offsetof(Context, local_bytes), 64));
    const Value is_constant =
        is_in(offsetof(Context, variables), e.ir.integer(64, e.module().layout.constant_bytes));
    const Value is_argument =
        is_in(offsetof(Context, arguments), e.ir.integer(64, e.module().argument_bytes));
    const std::string_view space = e.instruction().space();
    if (space == "global") return e.result(~(is_shared | is_local | is_constant));
    e.result(space == "shared"
                 ? is_shared
                 : (space == "local" ? is_local : (space == "const" ? is_constant : is_argument)));
}

/// Returns ImageOptions::one_handle if all lanes have the same. No object's has more than 32 bits.
u8 put_handle(Emitter& e, std::size_t index) {
    const Value wide = e.read(inside_brackets(e, index), 64);
    const Value handle = select(is_equal(wide >> 32, 0), wide.resized(32), e.ir.word(0));
    e.put(0, handle);
    return handle.is_varying() ? 0 : ImageOptions::one_handle;
}

Geometry put_coordinates(Emitter& e, std::size_t index, bool are_floats) {
    const Geometry geometry = instrument::geometry_in(e.instruction());
    if (geometry == Geometry::none || e.operand(index).parts.size() != 2) e.refuse();
    const std::vector<Operand> parts = e.operand(index).parts[1].elements();
    const int first = is_layered(geometry) ? 1 : 0;
    if (std::ssize(parts) < first + coordinates_of(geometry)) e.refuse();
    if (first == 1) e.put(layer_row, e.read(parts[0], 32));
    for (int axis = 0; axis < coordinates_of(geometry); ++axis)
        e.put(1 + axis,
              are_floats ? e.read_float(parts[first + axis], 32) : e.read(parts[first + axis], 32));
    return geometry;
}

void fetch(Emitter& e) {
    const std::vector<std::string_view> types = e.instruction().types();
    const std::vector<Operand> targets = e.operand(0).elements();
    const std::size_t levels = e.has("grad") ? 2 : (e.has("level") ? 1 : 0);
    if (types.size() != 2 || ptx::type_bytes(types[0]) != 4 || targets.size() != 4 ||
        e.operand_count() != 2 + levels || (types[1] != "f32" && !e.has("1d")))
        e.refuse();
    const std::size_t channel =
        std::string_view("rgba").find(e.instruction().modifier_among("r g b a"));
    ImageOptions options{
        static_cast<u8>(channel), {}, put_coordinates(e, 1, types[1] == "f32"), put_handle(e, 1)};
    if (types[1] != "f32") options.geometry = Geometry::linear_memory;
    if (e.is("tld4")) options.flags |= ImageOptions::gathers;
    if (levels > 0)
        options.flags |= levels == 1 ? ImageOptions::has_level : ImageOptions::has_gradients;
    for (std::size_t i = 0; i < levels; ++i) {
        std::vector<Operand> parts = e.operand(2 + i).elements();
        parts.resize(levels == 1 ? 1 : 3, {Operand::Kind::number, "0"});
        for (int row = level_row + 3 * static_cast<int>(i); const Operand& part : parts)
            e.put(row++, e.read_float(part, 32));
    }
    e.call(natives::fetch, as_detail(options));
    for (int row = data_row; const Operand& target : targets) e.write(target, e.get(row++, 32));
    if (e.operand(0).kind == Operand::Kind::pair)
        e.write(e.operand(0).parts[1], e.ir.integer(1, 1));
}

void access_surface(Emitter& e) {
    if (!e.has("b")) e.refuse();
    const bool reads = e.is("suld");
    const Payload payload = payload_of(e, reads ? 0 : 1);
    const Boundary boundary =
        e.has("zero") ? Boundary::zero : (e.has("clamp") ? Boundary::clamp : Boundary::trap);
    const ImageOptions options{static_cast<u8>(payload.bytes()), boundary,
                               put_coordinates(e, reads ? 1 : 0, false),
                               put_handle(e, reads ? 1 : 0)};
    if (!reads) put_payload(e, payload);
    e.call(reads ? natives::read_surface : natives::write_surface, as_detail(options));
    if (reads) take_payload(e, payload);
}

}  // namespace

bool translate_memory(Emitter& e) {
    if (e.is("ld ldu st")) {
        load_or_store(e);
    } else if (e.is("atom red")) {
        atomic(e);
    } else if (e.is("cvta")) {
        convert_address(e);
    } else if (e.is("isspacep")) {
        test_space(e);
    } else if (e.is("membar fence")) {
        // A block runs on one core.
        if (!e.has("cta"))
            LLVMBuildFence(e.ir.builder(), LLVMAtomicOrderingSequentiallyConsistent, 0, "");
    } else if (e.is("createpolicy")) {
        e.result(e.ir.integer(64, 0));
    } else {
        return e.is("prefetch prefetchu applypriority discard");
    }
    return true;
}

bool translate_image(Emitter& e) {
    if (e.is("tex tld4")) {
        fetch(e);
    } else if (e.is("suld sust")) {
        access_surface(e);
    } else if (e.is("txq suq") && !e.instruction().modifier_among("width height depth").empty() &&
               !e.has("level")) {
        e.call(natives::query_size, as_detail(ImageOptions{0, {}, {}, put_handle(e, 1)}));
        e.result(e.get(data_row + (e.has("width") ? 0 : (e.has("height") ? 1 : 2)), 32));
    } else {
        return false;
    }
    return true;
}

}  // namespace texscope::cpu
