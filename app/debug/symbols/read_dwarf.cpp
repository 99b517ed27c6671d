// nvcc and NVRTC keep most variables in registers, whose names are the numbers of DW_OP_regx.
// clang keeps all of them in the function's frame.
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fmt/format.h>

#include <memory>

#include "compile/backend/emit.h"
#include "core/text.h"
#include "debug/symbols/dwarf_image.h"
#include "instrument/analysis/places.h"

namespace texscope::debug {
namespace {

constexpr int deepest_entry = 200;

template <class Visit>
void for_each_child(Dwarf_Die& parent, const Visit& visit) {
    Dwarf_Die child;
    for (int status = dwarf_child(&parent, &child); status == 0;
         status = dwarf_siblingof(&child, &child))
        visit(child);
}

std::optional<u64> number_of(Dwarf_Die& entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    if (dwarf_formudata(dwarf_attr_integrate(&entry, name, &attribute), &value) != 0)
        return std::nullopt;
    return value;
}

std::string name_in(Dwarf_Die& entry) {
    const char* const name = dwarf_diename(&entry);
    return name != nullptr ? name : "";
}

bool was_made_by_clang(Dwarf_Die& unit) {
    Dwarf_Attribute attribute;
    const char* const producer = dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute));
    return producer != nullptr && contains(producer, "clang version");
}

u64 member_offset(Dwarf_Die& member) {
    Dwarf_Attribute attribute;
    Dwarf_Op* operations = nullptr;
    std::size_t count = 0;
    const bool is_known =
        dwarf_getlocation(dwarf_attr(&member, DW_AT_data_member_location, &attribute), &operations,
                          &count) == 0;
    return is_known && count > 0 ? operations[0].number : 0;
}

std::string register_name(u64 number) {
    std::string name;
    for (; number != 0; number >>= 8) name.insert(name.begin(), static_cast<char>(number));
    return name;
}

class DwarfReader {
  public:
    DwarfReader(const ptx::Module& module, const DwarfImage& image)
        : module_(module), image_(image) {}

    void read_entries(Dwarf_Die& parent, u32 scope, int depth = 0) {
        if (depth > deepest_entry) return;
        for_each_child(parent, [&](Dwarf_Die& entry) {
            const int tag = dwarf_tag(&entry);
            if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
                return read_variable(entry, scope);
            if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
                tag == DW_TAG_lexical_block)
                return read_scope(entry, scope, depth);
            if (tag == DW_TAG_namespace || tag == DW_TAG_structure_type || tag == DW_TAG_class_type)
                read_entries(entry, none, depth + 1);
        });
    }

    DebugInfo take() { return std::move(info_); }

  private:
    void read_scope(Dwarf_Die& entry, u32 parent, int depth) {
        Dwarf_Addr low = 0;
        Dwarf_Addr high = 0;
        const int tag = dwarf_tag(&entry);
        if (dwarf_lowpc(&entry, &low) != 0 || dwarf_highpc(&entry, &high) != 0)
            return read_entries(entry, tag == DW_TAG_subprogram ? none : parent, depth + 1);
        Scope scope{tag == DW_TAG_subprogram ? none : parent, DwarfImage::statements(low, high)};
        if (tag != DW_TAG_lexical_block)
            scope.routine = name_in(entry).empty() ? "?" : name_in(entry);
        scope.call_file = static_cast<int>(number_of(entry, DW_AT_call_file).value_or(0));
        scope.call_line = static_cast<int>(number_of(entry, DW_AT_call_line).value_or(0));
        info_.scopes.push_back(std::move(scope));
        read_entries(entry, static_cast<u32>(info_.scopes.size() - 1), depth + 1);
    }

    /// One expression, which may be of several pieces.
    void read_place(std::span<const Dwarf_Op> operations, RegisterRange range,
                    Variable& variable) const {
        const auto add = [&](u64 bytes) {
            range.bytes = static_cast<u32>(std::min<u64>(bytes, sizeof(u64)));
            if (!range.source.empty()) variable.registers.push_back(range);
            range.source.clear();
            range.offset += static_cast<u32>(bytes);
        };
        for (const Dwarf_Op& operation : operations) {
            const u8 code = operation.atom;
            if (code == DW_OP_addr) {
                std::tie(variable.symbol, variable.offset) = image_.symbol_at(operation.number);
            } else if (code == DW_OP_plus_uconst && !variable.symbol.empty()) {
                variable.offset += operation.number;
            } else if (code == DW_OP_regx || (code == DW_OP_bregx && operation.number2 == 0)) {
                range.source = register_name(operation.number);
            } else if (code == DW_OP_constu || code == DW_OP_consts) {
                range.source = std::to_string(operation.number);
            } else if (code >= DW_OP_lit0 && code <= DW_OP_lit31) {
                range.source = std::to_string(code - DW_OP_lit0);
            } else if (code == DW_OP_piece || code == DW_OP_bit_piece) {
                add(code == DW_OP_piece ? operation.number : operation.number / 8);
            } else if (code != DW_OP_stack_value) {
                return variable.symbol.clear();
            }
        }
        add(info_.types[variable.type].bytes);
    }

    /// From the pointer that stands beside it.
    Variable shared_variable(const Variable& pointer, u32 function) const {
        Variable variable{pointer.name.substr(static_type_prefix.size()),
                          info_.types[pointer.type].element, pointer.line};
        if (function >= module_.functions.size()) return variable;
        for (const ptx::Statement& statement : module_.functions[function].body) {
            for (const std::string& name : statement.instruction.read_names()) {
                if (name.starts_with("_ZZ") && instrument::plain_name(name) == variable.name)
                    variable.symbol = name;
            }
        }
        return variable;
    }

    void read_variable(Dwarf_Die& entry, u32 scope) {
        Variable variable{name_in(entry), type_of(entry),
                          static_cast<int>(number_of(entry, DW_AT_decl_line).value_or(0))};
        const Statements all =
            scope != none ? info_.scopes[info_.routine_of(scope)].where : Statements();
        Dwarf_Attribute attribute;
        if (dwarf_attr(&entry, DW_AT_location, &attribute) != nullptr) {
            Dwarf_Addr base = 0;
            Dwarf_Addr low = 0;
            Dwarf_Addr high = 0;
            Dwarf_Op* operations = nullptr;
            std::size_t count = 0;
            for (std::ptrdiff_t at = 0; (at = dwarf_getlocations(&attribute, at, &base, &low, &high,
                                                                 &operations, &count)) > 0;) {
                const Statements listed = DwarfImage::statements(low, high);
                // An inlined call's argument is made before the call begins.
                const Statements whole{all.function, 0, none};
                read_place(
                    {operations, count},
                    {listed.function != none ? listed : whole, {}, 0, 0, listed.function != none},
                    variable);
            }
        } else if (const std::optional<u64> constant = number_of(entry, DW_AT_const_value)) {
            variable.registers = {
                {all, std::to_string(*constant), 0,
                 static_cast<u32>(std::min<u64>(info_.types[variable.type].bytes, 8)), true}};
        }
        if (variable.name.starts_with(static_type_prefix))
            variable = shared_variable(variable, all.function);
        if (variable.name.empty() || variable.name.starts_with("texscope_") ||
            (variable.symbol.empty() && variable.registers.empty()))
            return;
        (scope != none ? info_.scopes[scope].variables : info_.globals)
            .push_back(static_cast<u32>(info_.variables.size()));
        info_.variables.push_back(std::move(variable));
    }

    u32 type_of(Dwarf_Die& user) {
        Dwarf_Attribute attribute;
        Dwarf_Die entry;
        if (dwarf_formref_die(dwarf_attr_integrate(&user, DW_AT_type, &attribute), &entry) ==
            nullptr)
            return 0;
        const auto [known, is_new] =
            types_.try_emplace(dwarf_dieoffset(&entry), info_.types.size());
        const u32 number = known->second;
        if (!is_new || type_depth_ > deepest_entry) return is_new ? known->second = 0 : number;
        // A pointer inside it needs its name before it is whole.
        info_.types.push_back({.name = name_in(entry)});
        ++type_depth_;
        Type type = read_type(entry);
        --type_depth_;
        info_.types[number] = std::move(type);
        return number;
    }

    Type read_type(Dwarf_Die& entry) {
        using Kind = Type::Kind;
        Type type{Kind::unknown, name_in(entry), number_of(entry, DW_AT_byte_size).value_or(0)};
        const int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_base_type) {
            const u64 encoding = number_of(entry, DW_AT_encoding).value_or(0);
            type.kind = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char
                            ? Kind::signed_integer
                            : Kind::unsigned_integer;
            if (encoding == DW_ATE_float) type.kind = Kind::real;
            if (encoding == DW_ATE_boolean) type.kind = Kind::boolean;
        } else if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
                   tag == DW_TAG_rvalue_reference_type) {
            const u32 element = type_of(entry);
            const bool is_pointer = tag == DW_TAG_pointer_type;
            type = {is_pointer ? Kind::pointer : Kind::reference,
                    (element != 0 ? info_.types[element].name : "void") + (is_pointer ? "*" : "&"),
                    sizeof(u64), element};
        } else if (tag == DW_TAG_array_type) {
            type = read_array(entry);
        } else if (tag == DW_TAG_enumeration_type) {
            type.kind = Kind::enumeration;
            for_each_child(entry, [&](Dwarf_Die& one) {
                type.enumerators[static_cast<i32>(number_of(one, DW_AT_const_value).value_or(0))] =
                    name_in(one);
            });
        } else if (is_one_of(type.name, "__half __nv_bfloat16") && !type.name.empty()) {
            type = {type.name == "__half" ? Kind::real : Kind::bfloat, type.name, 2};
        } else if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
                   tag == DW_TAG_union_type) {
            type.kind = Kind::record;
            for_each_child(entry, [&](Dwarf_Die& member) { read_member(member, type); });
        } else {
            const std::string alias = type.name;
            const u32 named = type_of(entry);
            type = info_.types[named];
            // It is still being read, as in a struct that points to a const one of its kind.
            if (type.kind == Kind::unknown) type.element = named;
            if (!alias.empty()) type.name = alias;
            if (is_one_of(type.name, "cudaTextureObject_t CUtexObject")) type.kind = Kind::texture;
            if (is_one_of(type.name, "cudaSurfaceObject_t CUsurfObject")) type.kind = Kind::surface;
        }
        return type;
    }

    Type read_array(Dwarf_Die& entry) {
        std::vector<u64> sides;
        for_each_child(entry, [&](Dwarf_Die& range) {
            sides.insert(sides.begin(),
                         number_of(range, DW_AT_count)
                             .value_or(number_of(range, DW_AT_upper_bound).value_or(~u64{0}) + 1));
        });
        u32 element = type_of(entry);
        const std::string name = info_.types[element].name;
        std::string brackets;
        for (const u64 side : sides) {
            brackets.insert(0, side > 0 ? fmt::format("[{}]", side) : "[]");
            info_.types.push_back({Type::Kind::array, name + brackets,
                                   side * info_.types[element].bytes, element, side});
            element = static_cast<u32>(info_.types.size() - 1);
        }
        return info_.types[element];
    }

    void read_member(Dwarf_Die& entry, Type& record) {
        const int tag = dwarf_tag(&entry);
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
            dwarf_hasattr(&entry, DW_AT_declaration) != 0)
            return;
        Type::Member member{name_in(entry), member_offset(entry), type_of(entry)};
        if (const std::optional<u64> bits = number_of(entry, DW_AT_bit_size)) {
            member.bits = static_cast<u8>(*bits);
            member.first_bit = static_cast<u8>(8 * info_.types[member.type].bytes - *bits -
                                               number_of(entry, DW_AT_bit_offset).value_or(0));
        }
        if (!member.name.empty()) return record.members.push_back(std::move(member));
        // Those of a base class, or of a union without a name.
        for (Type::Member inner : info_.types[member.type].members) {
            inner.offset += member.offset;
            record.members.push_back(std::move(inner));
        }
    }

    const ptx::Module& module_;
    const DwarfImage& image_;
    DebugInfo info_;
    std::map<Dwarf_Off, u32> types_;
    int type_depth_ = 0;
};

}  // namespace

DebugInfo read_debug_info(const ptx::Module& module, std::string_view text) {
    DwarfImage image(module, text);
    elf_version(EV_CURRENT);
    const std::unique_ptr<Elf, int (*)(Elf*)> elf(
        elf_memory(image.bytes().data(), image.bytes().size()), elf_end);
    const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(
        dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr), dwarf_end);
    if (!dwarf)
        throw ptx::PtxError(fmt::format("its debug information is damaged: {}", dwarf_errmsg(-1)));
    DwarfReader reader(module, image);
    Dwarf_Die top;
    bool is_from_clang = false;
    for (Dwarf_CU* unit = nullptr;
         dwarf_get_units(dwarf.get(), unit, &unit, nullptr, nullptr, &top, nullptr) == 0;) {
        reader.read_entries(top, none);
        is_from_clang = was_made_by_clang(top);
    }
    DebugInfo info = reader.take();
    info.locates_expressions = is_from_clang;
    for (Type& type : info.types) {
        if (type.kind == Type::Kind::unknown) type = info.types[type.element];
    }
    return info;
}

}  // namespace texscope::debug
