// Where a function's registers are set and used. PTX from a compiler sets most of them once.
#pragma once

#include <unordered_map>

#include "ptx/module.h"

namespace texscope::instrument {

/// Refers to the function, whose statements must keep their places.
class Dataflow {
  public:
    explicit Dataflow(const ptx::Function& function);

    const ptx::Function& function() const { return function_; }
    const ptx::Instruction& at(std::size_t statement) const {
        return function_.body[statement].instruction;
    }

    /// A register, parameter or variable of this function; null for any other name.
    const ptx::Variable* declaration(const std::string& name) const;
    /// 0 for a predicate, and for what is no register.
    int register_bytes(const std::string& name) const;
    const std::vector<std::size_t>& definitions(const std::string& name) const;
    const std::vector<std::size_t>& uses(const std::string& name) const;
    /// Null unless exactly one instruction sets the register, and has no guard.
    const ptx::Instruction* only_definition(const ptx::Operand& operand) const;
    /// What the operand is a copy of, through any number of `mov`.
    ptx::Operand source_of(ptx::Operand operand) const;
    /// The variable and offset that an address always has, if it is that simple.
    std::optional<ptx::Operand> fixed_address(ptx::Operand base) const;

    /// The statement of a label; nothing if there is none.
    std::optional<std::size_t> label(const std::string& name) const;
    /// For each statement, whether it can run after this one.
    std::vector<bool> reachable_after(std::size_t statement) const;

  private:
    const ptx::Function& function_;
    std::unordered_map<std::string, const ptx::Variable*> declarations_;
    std::unordered_map<std::string, std::vector<std::size_t>> definitions_, uses_;
    std::unordered_map<std::string, std::size_t> labels_;
};

}  // namespace texscope::instrument
