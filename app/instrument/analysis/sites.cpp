#include "instrument/analysis/sites.h"

#include <algorithm>

#include "instrument/analysis/access.h"
#include "instrument/analysis/places.h"
#include "instrument/analysis/values.h"

namespace texscope::instrument {
namespace {

using ptx::Instruction;
using ptx::Operand;

class SiteFinder {
  public:
    SiteFinder(const ptx::Module& module, const Dataflow& flow, std::size_t function,
               Origins& origins, const std::set<std::string>& private_variables,
               CheckedKernel& kernel)
        : module_(module),
          flow_(flow),
          function_(function),
          origins_(origins),
          private_(private_variables),
          kernel_(kernel) {}

    void add(std::size_t statement) {
        const Instruction& instruction = flow_.at(statement);
        KernelSite site;
        site.function_index = function_;
        site.statement = statement;
        const std::optional<Access> access = decode_access(flow_, instruction);
        if (access) {
            site.function = function_name(*access);
            site.kind = access->kind;
            site.origin = origins_.of(function_, access->subject);
        }
        const std::optional<SiteRole> role =
            access ? role_of(instruction, *access, site.origin) : role_of(statement);
        if (!role) return;
        site.role = *role;
        place_site(module_, flow_.function().body[statement].location, site);
        site.is_library = !module_.files.empty() && site.where.file.empty();
        if (access) describe(instruction, *access, site);
        kernel_.sites.push_back(std::move(site));
    }

  private:
    std::optional<SiteRole> role_of(std::size_t statement) const {
        const Instruction& instruction = flow_.at(statement);
        if (is_block_barrier(instruction)) return SiteRole::barrier;
        if (instruction.is("trap") ||
            (instruction.callee() != nullptr && instruction.callee()->text == "__assertfail"))
            return SiteRole::fault;
        if (instruction.is("bra") && !instruction.operands.empty() &&
            flow_.label(instruction.operands[0].text).value_or(statement) < statement)
            return SiteRole::loop;
        return std::nullopt;
    }

    std::optional<SiteRole> role_of(const Instruction& instruction, const Access& access,
                                    const Origin& origin) const {
        if (access.kind < AccessKind::load)
            return access.is_fetch() ? SiteRole::fetch : SiteRole::surface;
        const Root* const root =
            origin.only_root() ? &origins_.roots()[*origin.only_root()] : nullptr;
        const bool is_variable = root != nullptr && !root->is_argument();
        const std::string_view space =
            instruction.space().empty() && is_variable ? root->space : instruction.space();
        if (space == "shared") return SiteRole::shared;
        if (space.empty() || space == "global")
            return is_variable && private_.contains(root->variable)
                       ? std::nullopt
                       : std::optional(SiteRole::global);
        if (!is_variable || space == "param" || root->space != space || root->bytes == 0 ||
            root->owner.value_or(function_) != function_)
            return std::nullopt;
        const std::optional<Operand> fixed = flow_.fixed_address(access.subject);
        if (fixed && fixed->offset >= 0 &&
            static_cast<u64>(fixed->offset + access.bytes()) <= root->bytes)
            return std::nullopt;
        return SiteRole::bounded_variable;
    }

    /// `if (!*flag) *flag = 1`, and the load that starts a loop of atomicCAS.
    bool is_test_before_set(const Access& load) const {
        const auto same_place = [&](const Operand& other) {
            const std::optional<Operand> a = flow_.fixed_address(load.subject);
            const std::optional<Operand> b = flow_.fixed_address(other);
            return a && b ? to_string(*a) == to_string(*b)
                          : to_string(load.subject) == to_string(other);
        };
        const std::vector<ptx::Statement>& body = flow_.function().body;
        return std::any_of(body.begin(), body.end(), [&](const ptx::Statement& statement) {
            if (!statement.is("st atom red")) return false;
            const std::optional<Access> set = decode_access(flow_, statement.instruction);
            if (!set || !same_place(set->subject)) return false;
            if (set->kind == AccessKind::atomic) return true;
            const std::vector<std::size_t>& uses = flow_.uses(load.values[0].text);
            return is_constant(*set) && std::all_of(uses.begin(), uses.end(), [&](std::size_t use) {
                       return flow_.at(use).is("setp");
                   });
        });
    }

    bool is_constant(const Access& store) const {
        return std::all_of(store.values.begin(), store.values.end(), [&](const Operand& value) {
            return flow_.source_of(value).bits().has_value();
        });
    }

    void describe_stored_value(const Access& access, KernelSite& site) const {
        SiteTraits& traits = site.traits;
        traits.is_constant_store = is_constant(access);
        traits.is_copied_value = true;
        bool has_bits = false;
        u32 other_elements = 0;
        for (const Operand& value : access.values) {
            const ValueKind kind = computed_kind(flow_, value);
            const bool is_loaded = is_loaded_value(flow_, value);
            traits.is_copied_value = traits.is_copied_value && is_loaded;
            has_bits = has_bits || (kind == ValueKind::other && !flow_.source_of(value).bits() &&
                                    !(is_loaded && float_use_bytes(flow_, value.text) > 0));
            if (kind == ValueKind::other) other_elements |= 1U << (&value - access.values.data());
            if (kind != ValueKind::other) traits.value = kind;
        }
        // Beside floats, a vector may hold integers that look like NaN. A surface's format tells.
        const bool is_typed = ptx::is_float_type(flow_.at(site.statement).type());
        if (traits.value == ValueKind::floats && access.element_bytes == 4 &&
            site.role != SiteRole::surface) {
            traits.ignored_words = static_cast<u8>(other_elements);
        } else if (has_bits && !is_typed && site.role != SiteRole::surface) {
            traits.value = ValueKind::other;
        }
        if (traits.value == ValueKind::floats && !site.type && site.role == SiteRole::surface &&
            !has_bits && access.element_bytes == 4)
            site.type = TexelLayout{Numeric::floating, static_cast<u8>(access.values.size()), 4};
        if (site.is_type_exact && site.type->numeric == Numeric::floating)
            traits.value = ValueKind::floats;
        // Halves go to a surface as shorts. Its format tells whether they are.
        if (site.role == SiteRole::surface && access.element_bytes == 2)
            traits.value = ValueKind::halves;
        if (access.element_bytes < 4 &&
            std::any_of(access.values.begin(), access.values.end(), [&](const Operand& value) {
                return value_before_narrowing(flow_, value, access.element_bytes);
            }))
            traits.value =
                access.element_bytes == 1 ? ValueKind::cut_to_bytes : ValueKind::cut_to_shorts;
    }

    void describe_fetch(const Instruction& instruction, const Access& access,
                        KernelSite& site) const {
        site.traits.level = access.level_choice;
        const Numeric numeric = instruction.type() == "f32"
                                    ? Numeric::floating
                                    : (instruction.type() == "s32" ? Numeric::sint : Numeric::uint);
        // Through a reference that normalizes, nvcc fetches floats with the texel's integer type.
        const bool may_be_cast =
            numeric != Numeric::floating &&
            std::ranges::count(module_.variables, "texref", &ptx::Variable::reference) > 0;
        if (!site.type && !may_be_cast) site.type = TexelLayout{numeric, 1, 4};
        for (std::size_t axis = 0; axis < access.coordinates.size(); ++axis)
            site.whole_axes |=
                is_whole_coordinate(flow_, access.coordinates[axis]) ? 1U << axis : 0;
    }

    void find_position(const Access& access, KernelSite& site) {
        std::vector<Operand> parts =
            site.role == SiteRole::global ? std::vector{access.subject} : access.coordinates;
        if (access.layer) parts.push_back(*access.layer);
        for (const Operand& part : parts) {
            const std::optional<ExpressionId> id = kernel_.expressions.add(flow_, part);
            if (!id) return site.position.clear();
            site.position.push_back(*id);
        }
    }

    void describe(const Instruction& instruction, const Access& access, KernelSite& site) {
        SiteTraits& traits = site.traits;
        if (const std::optional<u32> index = site.origin.only_root()) {
            const Root& root = origins_.roots()[*index];
            if (root.is_argument()) site.argument = root.argument;
            site.variable = root.space == "local" ? "local memory" : plain_name(root.variable);
        }
        if (access.is_fetch()) describe_fetch(instruction, access, site);
        if (access.kind == AccessKind::store || access.kind == AccessKind::write)
            describe_stored_value(access, site);
        site.is_only_copied =
            access.kind == AccessKind::load &&
            std::all_of(access.values.begin(), access.values.end(),
                        [&](const Operand& value) { return is_only_stored(flow_, value.text); });
        site.bytes = access.bytes();
        traits.kind = access.kind;
        traits.bytes = static_cast<u8>(access.bytes());
        traits.geometry = access.geometry;
        const Boundary boundary =
            instruction.has("zero") ? Boundary::zero
                                    : (instruction.has("clamp") ? Boundary::clamp : Boundary::trap);
        traits.boundary = boundary;
        if (access.is_fetch()) traits.whole_axes = static_cast<u8>(site.whole_axes);
        traits.is_generic = instruction.space().empty();
        traits.is_type_exact = site.is_type_exact;
        traits.type = site.type ? pack_type(*site.type) : 0;
        traits.may_race =
            access.kind != AccessKind::atomic &&
            (!instruction.modifier_among("volatile relaxed acquire release mmio").empty() ||
             (access.kind == AccessKind::load && site.role != SiteRole::bounded_variable &&
              is_test_before_set(access)));
        const bool has_position = site.role == SiteRole::global ||
                                  (site.role == SiteRole::surface && boundary != Boundary::clamp);
        if (has_position && flow_.function().is_kernel) find_position(access, site);
    }

    const ptx::Module& module_;
    const Dataflow& flow_;
    std::size_t function_;
    Origins& origins_;
    const std::set<std::string>& private_;
    CheckedKernel& kernel_;
};

bool has_return_before(const Dataflow& flow, std::size_t barrier) {
    const std::vector<ptx::Statement>& body = flow.function().body;
    const auto returns = [&](const ptx::Statement& statement) {
        if (!statement.is("bra")) return statement.is("ret exit");
        const auto next = std::find_if(
            body.begin() +
                static_cast<i64>(flow.label(statement.instruction.operands.at(0).text).value_or(0)),
            body.end(), [](const ptx::Statement& one) { return one.is_instruction(); });
        return next != body.end() && next->is("ret exit");
    };
    return !flow.function().is_kernel ||
           std::any_of(body.begin(), body.begin() + static_cast<i64>(barrier), returns);
}

}  // namespace

void find_sites(const ptx::Module& module, const std::vector<Dataflow>& functions, Origins& origins,
                const std::set<std::string>& private_variables, CheckedKernel& kernel) {
    for (std::size_t function = 0; function < functions.size(); ++function) {
        SiteFinder finder(module, functions[function], function, origins, private_variables,
                          kernel);
        for (std::size_t i = 0; i < functions[function].function().body.size(); ++i) finder.add(i);
    }
    std::vector<KernelSite>& sites = kernel.sites;
    std::stable_partition(sites.begin(), sites.end(),
                          [](const KernelSite& site) { return site.writes(); });

    kernel.traits.is_library =
        kernel.traits.has_lines
            ? std::all_of(sites.begin(), sites.end(),
                          [](const KernelSite& site) { return site.is_library; })
            : kernel.name.starts_with("_ZN3cub") || kernel.name.starts_with("_ZN6thrust");
    const auto is_shared = [](const Root& root) { return root.space == "shared"; };
    const bool has_shared_memory =
        std::any_of(origins.roots().begin(), origins.roots().end(), is_shared);
    for (KernelSite& site : sites) {
        kernel.traits.has_shared_sites =
            kernel.traits.has_shared_sites || site.role == SiteRole::shared ||
            (has_shared_memory && site.role == SiteRole::global && site.traits.is_generic);
        if (site.role != SiteRole::barrier) continue;
        site.follows_early_return =
            has_return_before(functions[site.function_index], site.statement);
        const std::vector<bool> reached =
            functions[site.function_index].reachable_after(site.statement);
        for (u32 i = 0; i < sites.size(); ++i) {
            if (sites[i].function_index == site.function_index && reached[sites[i].statement])
                site.followers.insert(i);
        }
    }
}

}  // namespace texscope::instrument
