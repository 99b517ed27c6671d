// Which argument or variable each pointer and handle is derived from. That tells an access that
// leaves its allocation from one into the next, and tells before a launch what it may write.
#pragma once

#include <set>

#include "instrument/analysis/dataflow.h"

namespace texscope::instrument {

/// A variable, or else 64 bits of an argument.
struct Root {
    std::string variable;
    std::string space;
    u64 bytes = 0;  // 0 if the variable's size is not declared
    /// The function that declares the variable, unless the module does.
    std::optional<std::size_t> owner;
    u32 argument = 0;
    u32 offset = 0;

    bool operator==(const Root&) const = default;
    bool is_argument() const { return variable.empty(); }
};

struct Origin {
    std::set<u32> roots;
    /// It may come from memory, or from some other source that is not followed.
    bool has_unknown = false;

    bool is_known() const { return !has_unknown && !roots.empty(); }
    std::optional<u32> only_root() const {
        return !has_unknown && roots.size() == 1 ? std::optional(*roots.begin()) : std::nullopt;
    }
};

/// Follows values through all functions of a module with one kernel, whatever the order in which
/// their instructions run.
class Origins {
  public:
    Origins(const ptx::Module& module, const std::vector<Dataflow>& functions);

    Origin of(std::size_t function, const ptx::Operand& operand) {
        return nodes_[node(function, operand)].origin;
    }
    /// Adds it if it is new.
    u32 root_of_variable(const ptx::Variable& variable, std::optional<std::size_t> owner = {});
    const std::vector<Root>& roots() const { return roots_; }

  private:
    struct Node {
        Origin origin;
        /// It is used as an address, so it is no mere size or offset.
        bool is_pointer = false;
    };
    struct Flow {
        std::size_t to;
        std::vector<std::size_t> from;
        bool is_sum = false;
    };

    std::size_t node(const std::string& key);
    std::size_t node(std::size_t function, const ptx::Operand& operand);
    std::size_t parameter_node(std::size_t function, const std::string& name, i64 offset);
    u32 root_index(const Root& root);
    void link_call(std::size_t function, const ptx::Instruction& call);
    void add_parameter_flows(std::size_t function, const ptx::Instruction& access);
    void add_flows(std::size_t function, const ptx::Instruction& instruction);
    void spread_pointers();
    void spread_roots();

    const ptx::Module& module_;
    const std::vector<Dataflow>& functions_;
    std::vector<Root> roots_;
    std::vector<Node> nodes_;
    std::vector<Flow> flows_;
    std::unordered_map<std::string, std::size_t> keys_;
    /// From a call's parameter variable to the callee's, both as "function:name".
    std::unordered_map<std::string, std::string> aliases_;
    bool has_indirect_calls_ = false;
};

/// The kernel's parameter and the offset in it that an `ld.param` reads, if that is fixed.
std::optional<Root> argument_read_by(const Dataflow& kernel, const ptx::Instruction& load);

}  // namespace texscope::instrument
