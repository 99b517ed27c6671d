// Most kernels write at a position that is linear in the thread's indices. Given a launch's shape
// and arguments, that can prove that no two threads meet, and spare the stamps that would show it.
#pragma once

#include <array>

#include "instrument/analysis/dataflow.h"
#include "model/launch.h"

namespace texscope::instrument {

using ExpressionId = u32;

/// The constant, plus a stride for each of threadIdx.xyz and blockIdx.xyz.
struct Affine {
    i64 constant = 0;
    std::array<i64, 6> strides{};
};

/// How many values each of the six indices takes.
std::array<i64, 6> index_counts(const LaunchShape& shape);
/// The least and the greatest value over a launch.
std::pair<i64, i64> range_of(const Affine& form, const LaunchShape& shape);
/// Whether no two threads touch one byte if each touches `bytes` bytes from its position.
bool keeps_threads_apart(const Affine& position, i64 bytes, const LaunchShape& shape);

class Expressions {
  public:
    /// Nothing if the operand depends on more than indices, sizes and arguments.
    std::optional<ExpressionId> add(const Dataflow& kernel, const ptx::Operand& operand);
    /// The value of each. Nothing for one that is not linear or that can overflow.
    std::vector<std::optional<Affine>> evaluate(const LaunchShape& shape,
                                                const std::vector<std::string>& arguments) const;

  private:
    enum class Operation {
        constant,
        special,
        argument,
        sum,
        difference,
        product,
        as_unsigned,
        narrow
    };
    /// Its operands are earlier nodes. A narrow value is held as a signed one.
    struct Node {
        Operation operation;
        i64 a = 0, b = 0;
        int bytes = 8;
    };

    ExpressionId push(Node node);
    std::optional<ExpressionId> follow(const Dataflow& kernel, const ptx::Operand& operand,
                                       int bytes, int depth);
    std::optional<ExpressionId> follow(const Dataflow& kernel, const ptx::Instruction& made,
                                       int depth);
    static std::optional<Affine> combine(const Node& node, const Affine& a, const Affine& b,
                                         const LaunchShape& shape);

    std::vector<Node> nodes_;
    std::unordered_map<std::string, std::optional<ExpressionId>> registers_;
};

}  // namespace texscope::instrument
