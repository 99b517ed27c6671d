#include <algorithm>

#include "instrument/passes/passes.h"

namespace texscope::instrument {
namespace {

using ptx::Statement;

/// Each load in flight holds registers.
constexpr int most_grouped_loads = 12;

bool is_pure(const ptx::Instruction& instruction) {
    const bool reads_clock = instruction.is("mov") && instruction.operands.size() == 2 &&
                             (instruction.operands[1].text.starts_with("%clock") ||
                              instruction.operands[1].text.starts_with("%globaltimer"));
    return instruction.is(
               "mov cvt cvta add sub mul mad fma neg abs min max and or xor not shl shr setp selp "
               "prmt") &&
           !instruction.has("cc") && !reads_clock;
}

bool is_plain_load(const ptx::Instruction& instruction) {
    return instruction.is("ld tex tld4 suld") && instruction.space() != "param" &&
           instruction.modifier_among("volatile relaxed acquire").empty();
}

/// Names are unique, so only the blocks around calls mean anything. The others would hide inline
/// assembly from this pass.
std::vector<Statement> without_plain_blocks(std::vector<Statement> body) {
    std::vector<bool> is_kept(body.size(), true);
    std::vector<std::pair<std::size_t, bool>>
        open;  // each block's start, and whether it has a call
    for (std::size_t i = 0; i < body.size(); ++i) {
        if (body[i].text == "{") open.emplace_back(i, false);
        if (body[i].is("call") && !open.empty()) open.back().second = true;
        if (body[i].text != "}") continue;
        is_kept[i] = is_kept[open.back().first] = open.back().second;
        open.pop_back();
    }
    std::vector<Statement> kept;
    for (std::size_t i = 0; i < body.size(); ++i) {
        if (is_kept[i]) kept.push_back(std::move(body[i]));
    }
    std::stable_partition(kept.begin(), kept.end(), [](const Statement& statement) {
        return statement.kind == Statement::Kind::declaration &&
               statement.declared.space != "param";
    });
    return kept;
}

/// Moves to `out` the waiting instructions that have to run before the load.
void release_for(const Statement& load, std::vector<Statement>& waiting,
                 std::vector<Statement>& out) {
    std::set<std::string> read;
    std::set<std::string> written;
    const auto include = [&](const ptx::Instruction& instruction) {
        for (std::string& name : instruction.read_names()) read.insert(std::move(name));
        for (std::string& name : instruction.written_names()) written.insert(std::move(name));
    };
    const auto any_in = [](const std::vector<std::string>& names,
                           const std::set<std::string>& set) {
        return std::any_of(names.begin(), names.end(),
                           [&](const std::string& name) { return set.contains(name); });
    };
    include(load.instruction);
    std::vector<bool> is_needed(waiting.size());
    for (std::size_t i = waiting.size(); i-- > 0;) {
        const ptx::Instruction& earlier = waiting[i].instruction;
        is_needed[i] = any_in(earlier.written_names(), read) ||
                       any_in(earlier.written_names(), written) ||
                       any_in(earlier.read_names(), written);
        if (is_needed[i]) include(earlier);
    }
    std::vector<Statement> still_waiting;
    for (std::size_t i = 0; i < waiting.size(); ++i)
        (is_needed[i] ? out : still_waiting).push_back(std::move(waiting[i]));
    waiting = std::move(still_waiting);
}

}  // namespace

void group_loads(ptx::Function& function) {
    std::vector<Statement> out;
    std::vector<Statement> waiting;
    int loads = 0;
    const auto release_all = [&] {
        std::move(waiting.begin(), waiting.end(), std::back_inserter(out));
        waiting.clear();
        loads = 0;
    };
    for (Statement& statement : without_plain_blocks(std::move(function.body))) {
        if (loads > 0 && is_pure(statement.instruction)) {
            waiting.push_back(std::move(statement));
            continue;
        }
        const bool is_load = is_plain_load(statement.instruction);
        if (!is_load || loads == most_grouped_loads) release_all();
        if (is_load) release_for(statement, waiting, out);
        loads += is_load ? 1 : 0;
        out.push_back(std::move(statement));
    }
    release_all();
    function.body = std::move(out);
}

}  // namespace texscope::instrument
