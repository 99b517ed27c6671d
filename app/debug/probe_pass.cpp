// Puts the probes into a kernel's PTX. device/cpu/probes.h says what they do.
#include <fmt/format.h>

#include <set>

#include "compile/backend/machine_code.h"
#include "compile/parse/tokens.h"
#include "debug/probed_code.h"
#include "device/cpu/probes.h"
#include "instrument/analysis/places.h"
#include "instrument/passes/passes.h"
#include "ptx/extract.h"

namespace texscope::debug {
namespace {

namespace probes = cpu::probes;
using instrument::Access;
using instrument::Code;
using ptx::Instruction;
using ptx::Operand;

/// Of a parameter or a variable of the module. The rest is known once the thread has read it.
constexpr u64 most_bytes_at_start = 4096;

class FunctionProbes {
  public:
    FunctionProbes(const ptx::Module& module, u32 number, ProbedCode& code)
        : module_(module),
          number_(number),
          body_(module.functions[number].body),
          code_(code),
          flow_(module.functions[number]),
          edits_(flow_, "%texscope_probe_") {}

    std::vector<ptx::Statement> run(bool fuses) {
        fuses ? instrument::contract_all(edits_) : keep_unfused();
        if (module_.functions[number_].is_kernel) begin();
        const u32 top = scope_at(first_instruction_from(0));
        const bool has_steps =
            top != none && std::ranges::any_of(body_, [&](const ptx::Statement& one) {
                return users_line(one).has_value();
            });
        if (has_steps) {
            top_ = top;
            while (code_.info.scopes[top_].parent != none) top_ = code_.info.scopes[top_].parent;
            Code entry(edits_, edits_.at_entry);
            report(entry, {CodePoint::Kind::enter, false, top_});
            report_variables();
            report_lines();
        }
        for (u32 i = 0; i < body_.size(); ++i) {
            if (const auto access =
                    body_[i].is_instruction() ? decode_access(flow_, flow_.at(i)) : std::nullopt)
                access->kind >= AccessKind::load ? probe_pointer(i, *access)
                                                 : probe_image(i, *access);
        }
        return edits_.apply();
    }

  private:
    void keep_unfused() {
        for (u32 i = 0; i < body_.size(); ++i) {
            Instruction made = flow_.at(i);
            if (!made.is("mul") || !ptx::is_float_type(made.type()) ||
                !made.modifier_among("rn rz rm rp").empty())
                continue;
            made.modifiers.insert(made.modifiers.begin(), "rn");
            edits_.edits[i].replacement = made;
        }
    }

    void begin() {
        Code code(edits_, edits_.at_entry);
        const std::string state =
            code.value(8, "ld.global.u64", {fmt::format("[{}]", probes::state_variable)});
        code.line("@!{} ret", code.ask("texscope_probe_begin", {{state, 8}}));
    }

    u32 first_instruction_from(u32 statement) const {
        while (statement < body_.size() && !body_[statement].is_instruction()) ++statement;
        return statement;
    }

    u32 scope_at(u32 statement) const {
        const std::vector<Scope>& scopes = code_.info.scopes;
        for (auto scope = static_cast<u32>(scopes.size()); scope-- > 0;) {
            if (scopes[scope].where.holds(number_, statement)) return scope;
        }
        return none;
    }

    std::optional<SourceLine> users_line(const ptx::Statement& statement) const {
        if (!statement.is_instruction() || !statement.location) return std::nullopt;
        const ptx::Location& place = module_.locations[*statement.location];
        const auto file = module_.files.find(place.file);
        if (place.line == 0 || file == module_.files.end() ||
            instrument::is_library_file(file->second))
            return std::nullopt;
        return SourceLine{file->second, place.line};
    }

    /// Adds code that runs only if the instruction does.
    template <class Write>
    void add_guarded(u32 statement, std::string& text, const Write& write) {
        Code code(edits_, text);
        const std::string skipped = flow_.at(statement).guard ? code.new_label() : "";
        code.skip_unless_guard(flow_.at(statement), skipped);
        write(code);
        if (!skipped.empty()) code.place(skipped);
    }

    void report(Code& code, const CodePoint& point) {
        code.call("texscope_probe_point", {{std::to_string(code_.points.size())}});
        code_.points.push_back(point);
    }

    /// A loop within one expression is that of an inlined function with no debug information, such
    /// as those of our headers for clang.
    bool starts_users_loop(u32 label) const {
        const std::size_t last_jump = flow_.uses(body_[label].text).back();
        if (last_jump <= label) return false;
        return !code_.info.locates_expressions ||
               body_[first_instruction_from(label)].location != body_[last_jump].location;
    }

    void report_lines() {
        const bool has_prologue = code_.origin != ProbedCode::Origin::ptx_listing;
        u32 prologue =
            has_prologue ? body_[first_instruction_from(0)].location.value_or(none) : none;
        CodePoint last;
        bool is_reached_otherwise = true;
        bool is_loop_head = false;
        for (u32 i = 0; i < body_.size(); ++i) {
            if (body_[i].kind == ptx::Statement::Kind::label &&
                !flow_.uses(body_[i].text).empty()) {
                is_reached_otherwise = true;
                is_loop_head = is_loop_head || starts_users_loop(i);
            }
            const std::optional<SourceLine> line = users_line(body_[i]);
            if (line && body_[i].location != prologue) {
                prologue = none;
                const CodePoint point{CodePoint::Kind::line, is_loop_head,
                                      scope_at(i) != none ? scope_at(i) : top_,
                                      static_cast<u32>(number_in(code_.lines, *line))};
                Code code(edits_, edits_.edits[i].before);
                // A jump alone often carries the line of what stands before it.
                const bool is_only_a_jump = has_prologue && is_reached_otherwise &&
                                            point.line == last.line && body_[i].is("bra") &&
                                            !flow_.at(i).guard;
                if (!is_only_a_jump &&
                    (is_reached_otherwise || point.line != last.line ||
                     code_.info.routine_of(point.scope) != code_.info.routine_of(last.scope))) {
                    report(code, point);
                    is_reached_otherwise = is_loop_head = false;
                }
                last = point;
            }
            is_reached_otherwise =
                is_reached_otherwise || (body_[i].is("call") && may_have_steps(flow_.at(i)));
            if (body_[i].is("ret exit"))
                add_guarded(i, edits_.edits[i].before, [&](Code& code) {
                    report(code, {CodePoint::Kind::leave, false, top_});
                });
        }
    }

    bool may_have_steps(const Instruction& call) const {
        const ptx::Function* const callee =
            call.callee() != nullptr ? module_.function(call.callee()->text) : nullptr;
        return callee == nullptr ||
               std::ranges::any_of(callee->body, [&](const ptx::Statement& one) {
                   return users_line(one) || one.is("call");
               });
    }

    void report_region(const Variable& variable) {
        const ptx::Variable* const own = flow_.declaration(variable.symbol);
        const ptx::Variable* const declared =
            own != nullptr ? own : module_.variable(variable.symbol);
        if (declared == nullptr || !reported_regions_.insert(variable.symbol).second) return;
        const bool is_in_frame = ptx::is_among(declared->space, "local param");
        Code code(edits_, edits_.at_entry);
        std::string address = code.value(8, "mov.u64", {variable.symbol});
        if (declared->space == "shared") address = code.value(8, "cvta.shared.u64", {address});
        const u64 known_bytes = ptx::is_among(declared->space, "local shared")
                                    ? 0
                                    : std::min(declared->bytes, most_bytes_at_start);
        code.call("texscope_probe_region",
                  {{std::to_string(number_in(code_.regions, {variable.symbol, is_in_frame}))},
                   {std::to_string(known_bytes)},
                   {address, 8}});
    }

    void report_register(u32 variable, const RegisterRange& range) {
        const bool is_number = std::isdigit(static_cast<unsigned char>(range.source[0])) != 0;
        if (range.where.function != number_ || range.offset + range.bytes > most_bytes_at_start ||
            (!is_number && flow_.declaration(range.source) == nullptr))
            return;
        const std::string slot = std::to_string(code_.slots.size());
        code_.slots.push_back({variable, range.offset, range.bytes});
        const auto give = [&](Code& code) {
            const int bytes = flow_.register_bytes(range.source);
            const Operand source{Operand::Kind::name, range.source};
            const std::string value =
                is_number    ? range.source
                : bytes == 0 ? code.value(8, "selp.u64", {"1", "0", range.source})
                : bytes == 8 ? code.wide(source)
                             : code.value(8, "cvt.u64.u32", {code.word(source)});
            code.call("texscope_probe_value", {{slot}, {std::to_string(range.bytes)}, {value, 8}});
        };
        const u32 start = first_instruction_from(range.where.begin);
        // A parameter's range starts before the register is loaded.
        const bool is_set_later = !is_number && start == first_instruction_from(0);
        if (range.starts_there && start < body_.size() && !is_set_later) {
            Code code(edits_, edits_.edits[start].before);
            give(code);
        }
        for (const std::size_t set : flow_.definitions(range.source)) {
            if (!range.where.holds(number_, static_cast<u32>(set))) continue;
            Code code(edits_, edits_.edits[set].after);
            give(code);
        }
    }

    /// nvcc turns a bool's condition into its number only where that is first needed.
    void report_condition(u32 variable, const RegisterRange& range) {
        const Instruction* const made =
            range.where.function == number_
                ? flow_.only_definition({Operand::Kind::name, range.source})
                : nullptr;
        if (made != nullptr && made->is("selp") && made->operands.size() == 4 &&
            made->operands[2].bits() == 0 &&
            code_.info.types[code_.info.variables[variable].type].kind == Type::Kind::boolean)
            report_register(variable, {{number_, 0, none}, made->operands[3].text, 0, 1});
    }

    void report_variables() {
        const auto report_all = [&](const std::vector<u32>& variables) {
            for (const u32 number : variables) {
                const Variable& variable = code_.info.variables[number];
                if (!variable.symbol.empty()) report_region(variable);
                for (const RegisterRange& range : variable.registers) {
                    report_register(number, range);
                    report_condition(number, range);
                }
            }
        };
        // A __shared__ variable counts as global, but is declared in its function.
        for (const u32 global : code_.info.globals) {
            const Variable& variable = code_.info.variables[global];
            if (module_.functions[number_].is_kernel ||
                flow_.declaration(variable.symbol) != nullptr)
                report_region(variable);
        }
        for (const Scope& scope : code_.info.scopes) {
            const auto caller =
                module_.files.find(code_.info
                                       .scopes[code_.info.routine_of(
                                           static_cast<u32>(&scope - code_.info.scopes.data()))]
                                       .call_file);
            const bool is_inside_library = caller != module_.files.end() &&
                                           instrument::is_library_file(caller->second) &&
                                           !has_users_line(scope.where);
            if (scope.where.function == number_ && !is_inside_library) report_all(scope.variables);
        }
    }

    bool has_users_line(const Statements& where) const {
        for (u32 i = where.begin;
             where.function == number_ && i < std::min<u64>(where.end, body_.size()); ++i) {
            if (users_line(body_[i])) return true;
        }
        return false;
    }

    void probe_pointer(u32 statement, const Access& access) {
        const bool writes = access.kind != AccessKind::load;
        const bool is_own_frame = is_one_of(access.subject.text, "%SP %SPL");
        if (is_own_frame && (!writes || top_ == none)) return;
        Instruction generic = flow_.at(statement);
        add_guarded(statement, edits_.edits[statement].before, [&](Code& code) {
            std::string address = code.wide(access.subject);
            if (generic.space() == "shared") address = code.value(8, "cvta.shared.u64", {address});
            const u32 flags = access.bytes() | (writes ? probes::writes : 0U) |
                              (is_own_frame ? probes::safe : 0U);
            const std::vector<Code::Argument> arguments{{address, 8}, {std::to_string(flags)}};
            if (is_own_frame) return code.call("texscope_probe_access", arguments);
            generic.operands[generic.has_result() ? 1 : 0].parts[0] = {
                Operand::Kind::name, code.result_of(8, "texscope_probe_access", arguments)};
            std::erase_if(generic.modifiers, [](const std::string& one) {
                return is_one_of(one, "global shared shared::cta local const nc");
            });
            if (generic.is("ldu")) generic.opcode = "ld";
            edits_.edits[statement].replacement = generic;
        });
    }

    /// What would trap is left out, as the checks do.
    void make_harmless(u32 statement, const Access& access) {
        Instruction harmless = flow_.at(statement);
        std::ranges::replace(harmless.modifiers, std::string("trap"), std::string("zero"));
        Code code(edits_, edits_.edits[statement].before);
        const std::string x = code.word(access.coordinates[0]);
        const std::string is_aligned =
            code.value(0, "setp.eq.u32",
                       {code.value(4, "and.b32", {x, std::to_string(access.bytes() - 1)}), "0"});
        Operand& place = harmless.operands[harmless.has_result() ? 1 : 0].parts[1];
        Operand& across = place.parts.empty() ? place : place.parts[access.layer ? 1 : 0];
        across = {Operand::Kind::name, code.value(4, "selp.b32", {x, "-16", is_aligned})};
        edits_.edits[statement].replacement = harmless;
    }

    void probe_image(u32 statement, const Access& access) {
        if (!access.is_fetch()) make_harmless(statement, access);
        const char letter = flow_.at(statement).type()[0];
        const TexelLayout type{
            letter == 'f' ? Numeric::floating : (letter == 's' ? Numeric::sint : Numeric::uint),
            static_cast<u8>(access.values.size()), static_cast<u8>(access.element_bytes)};
        std::vector<Code::Argument> arguments{
            {std::to_string(code_.sites.size())},
            {std::to_string(access.kind == AccessKind::write ? access.bytes() : 0)}};
        code_.sites.push_back({function_name(access), access.kind, access.geometry, type});
        // The result may overwrite a coordinate.
        Code before(edits_, edits_.edits[statement].before);
        arguments.push_back({before.wide(access.subject), 8});
        for (std::size_t axis = 0; axis < 3; ++axis)
            arguments.push_back(
                {axis < access.coordinates.size() ? before.word(access.coordinates[axis]) : "0"});
        arguments.push_back({access.layer ? before.word(*access.layer) : "0"});
        arguments.push_back({access.level.size() == 1 ? before.word(access.level[0]) : "0"});
        add_guarded(statement, edits_.edits[statement].after, [&](Code& code) {
            for (const Code::Argument& word : code.packed(access)) arguments.push_back(word);
            code.call("texscope_probe_image", arguments);
        });
    }

    const ptx::Module& module_;
    u32 number_;
    const std::vector<ptx::Statement>& body_;
    ProbedCode& code_;
    instrument::Dataflow flow_;
    instrument::FunctionEdits edits_;
    /// The function's own scope; `none` if it has no steps.
    u32 top_ = none;
    std::set<std::string> reported_regions_;
};

}  // namespace

u32 ProbedCode::region_of(const Variable& variable) const {
    const auto found =
        std::ranges::find(regions, variable.symbol, &std::pair<std::string, bool>::first);
    return found != regions.end() ? static_cast<u32>(found - regions.begin()) : none;
}

void add_probes(ptx::Module& module, bool fuses, ProbedCode& code) {
    const std::string kernel = kernel_of(module).name;
    const ptx::Module needed = ptx::extract(module, {kernel});
    std::erase_if(code.info.globals, [&](u32 number) {
        const std::string& symbol = code.info.variables[number].symbol;
        return module.variable(symbol) != nullptr && needed.variable(symbol) == nullptr;
    });
    code.files = module.files;
    std::vector<std::vector<ptx::Statement>> bodies(module.functions.size());
    for (u32 number = 0; number < module.functions.size(); ++number) {
        const ptx::Function& function = module.functions[number];
        if (function.is_defined && needed.function(function.name) != nullptr)
            bodies[number] = FunctionProbes(module, number, code).run(fuses);
    }
    for (u32 number = 0; number < module.functions.size(); ++number)
        module.functions[number].body = std::move(bodies[number]);
    // The probes are text, which has to be read to become instructions.
    module = ptx::extract(
        ptx::read_module(ptx::write_module(module) +
                         fmt::format(".global .align 8 .u64 {};\n", probes::state_variable)),
        {kernel});
}

}  // namespace texscope::debug
