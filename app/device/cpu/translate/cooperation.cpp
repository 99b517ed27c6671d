// Calls, barriers and warp operations. All but calls of Natives are requests to the worker.
#include <cstddef>

#include "core/text.h"
#include "device/cpu/translate/emitter.h"

namespace texscope::cpu {
namespace {

using ptx::Operand;

void call_native(Emitter& e) {
    const Native native = find_external_function(e.operand(1).text);
    if (native == nullptr)
        throw Unsupported(e.operand(1).text, contains(e.operand(1).text, "cudaLaunch")
                                                 ? "it does not support launches from a kernel"
                                                 : "the function is not defined");
    for (int row = 0; const Operand& word : e.operand(2).parts) e.put(row++, e.read(word, 32));
    e.call(native);
    for (int row = 0; const Operand& word : e.operand(0).parts) e.write(word, e.get(row++, 32));
}

/// The callee's Frame follows this one.
void call_function(Emitter& e) {
    const std::vector<Operand>& results = e.operand(0).parts;
    const auto offset_of = [&](std::size_t word) {
        return e.frame_bytes() + sizeof(Frame) + word * sizeof(Row);
    };
    if (e.phase() == Phase::result) {
        for (std::size_t word = 0; word < results.size(); ++word)
            e.write(results[word], e.ir.load(e.frame(), offset_of(word), 32, true));
        return;
    }
    for (std::size_t word = results.size(); const Operand& argument : e.operand(2).parts)
        e.ir.store(e.frame(), offset_of(word++), e.read(argument, 32).spread());
    e.request(Action::call,
              minimum(e.read(1, 64) - ptx::first_function_address, e.ir.integer(64, no_block)));
}

void barrier(Emitter& e) {
    if (e.has("cluster")) e.refuse();
    const bool reduces = e.has("red");
    if (e.phase() == Phase::result) {
        if (reduces) e.result(e.get(0, 32));
        return;
    }
    const std::size_t first = reduces ? 1 : 0;
    const bool has_count = e.operand_count() == (reduces ? 4U : 2U);
    e.put(0, e.read(first, 32));
    e.put(1, has_count ? e.read(first + 1, 32) : e.ir.word(0));
    if (reduces) e.put(2, e.read(e.operand_count() - 1, 1));
    BarrierKind kind = e.has("arrive") ? BarrierKind::arrive : BarrierKind::sync;
    if (reduces)
        kind = e.has("popc") ? BarrierKind::count
                             : (e.has("and") ? BarrierKind::all : BarrierKind::any);
    e.request(Action::barrier, e.ir.word(static_cast<u32>(kind)));
}

WarpOperation warp_operation_of(Emitter& e) {
    using enum WarpOperation;
    struct Form {
        std::string_view opcode, modifier;
        WarpOperation operation;
    };
    const bool is_signed = e.has("s32");
    const Form forms[] = {{"bar", "warp", sync},
                          {"shfl", "up", shuffle_up},
                          {"shfl", "down", shuffle_down},
                          {"shfl", "bfly", shuffle_butterfly},
                          {"shfl", "idx", shuffle_index},
                          {"vote", "all", vote_all},
                          {"vote", "any", vote_any},
                          {"vote", "uni", vote_uniform},
                          {"vote", "ballot", vote_ballot},
                          {"match", "any", match_any},
                          {"match", "all", match_all},
                          {"redux", "add", reduce_add},
                          {"redux", "and", reduce_and},
                          {"redux", "or", reduce_or},
                          {"redux", "xor", reduce_xor},
                          {"redux", "min", is_signed ? reduce_min_signed : reduce_min_unsigned},
                          {"redux", "max", is_signed ? reduce_max_signed : reduce_max_unsigned},
                          {"elect", "sync", elect}};
    for (const Form& form : forms) {
        if (e.is(form.opcode) && e.has(form.modifier) && !e.has("f32")) return form.operation;
    }
    e.refuse();
}

void warp_operation(Emitter& e) {
    const WarpOperation operation = warp_operation_of(e);
    if (e.phase() == Phase::result) {
        if (operation != WarpOperation::sync) e.result_pair(e.get(0, 32), e.get(1, 1));
        return;
    }
    // The forms from before Volta name no members.
    const std::size_t values = e.operand_count() - (e.has("sync") ? 1 : 0);
    e.put(0, e.has("sync") ? e.read(values, 32) : e.lanes());
    if (e.is("match")) {
        const Value value = e.read(1, e.has("b64") ? 64 : 32).resized(64);
        e.put(1, value.resized(32));
        e.put(2, (value >> 32).resized(32));
    } else {
        for (std::size_t i = 1; i < values; ++i)
            e.put(static_cast<int>(i), e.read(i, e.is("vote") ? 1 : 32));
    }
    e.request(Action::warp_operation, e.ir.word(static_cast<u32>(operation)));
}

}  // namespace

bool translate_cooperation(Emitter& e) {
    if (e.is("call")) {
        e.has("native") ? call_native(e) : call_function(e);
    } else if (e.is("shfl vote match redux elect") || (e.is("bar") && e.has("warp"))) {
        warp_operation(e);
    } else if (e.is("bar barrier")) {
        barrier(e);
    } else if (e.is("activemask")) {
        e.result(e.lanes());
    } else if (e.is("exit")) {
        if (e.phase() == Phase::request) e.request(Action::exit, e.ir.word(0));
    } else if (e.is("trap brkpt")) {
        e.call(natives::trap);
    } else {
        return e.is("nanosleep pmevent griddepcontrol");
    }
    return true;
}

}  // namespace texscope::cpu
