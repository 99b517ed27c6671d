#include "instrument/analysis/affine.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "instrument/analysis/origins.h"

namespace texscope::instrument {
namespace {

constexpr int deepest_expression = 100;
/// Above any address, and far enough below 2^63 for sums.
constexpr double largest_value = 0x1p56;
/// The six indices, then how many values each takes.
constexpr std::array<std::string_view, 12> special_registers{
    "%tid.x",  "%tid.y",  "%tid.z",  "%ctaid.x",  "%ctaid.y",  "%ctaid.z",
    "%ntid.x", "%ntid.y", "%ntid.z", "%nctaid.x", "%nctaid.y", "%nctaid.z"};

bool is_uniform(const Affine& form) { return form.strides == decltype(form.strides){}; }

double magnitude_of(const Affine& form, const LaunchShape& shape) {
    double sum = std::abs(static_cast<double>(form.constant));
    for (std::size_t i = 0; i < form.strides.size(); ++i)
        sum += std::abs(static_cast<double>(form.strides[i]) *
                        static_cast<double>(index_counts(shape)[i]));
    return sum;
}

Affine scaled_sum(Affine sum, const Affine& term, i64 factor) {
    sum.constant += term.constant * factor;
    for (std::size_t i = 0; i < sum.strides.size(); ++i) sum.strides[i] += term.strides[i] * factor;
    return sum;
}

std::optional<Affine> argument_value(const std::string& argument, std::size_t offset, int bytes) {
    i64 value = 0;
    if (offset + bytes > argument.size()) return std::nullopt;
    std::memcpy(&value, &argument[offset], bytes);
    return Affine{bytes == 4 ? static_cast<i32>(value) : value};
}

}  // namespace

std::array<i64, 6> index_counts(const LaunchShape& shape) {
    return {shape.block.x, shape.block.y, shape.block.z, shape.grid.x, shape.grid.y, shape.grid.z};
}

std::pair<i64, i64> range_of(const Affine& form, const LaunchShape& shape) {
    std::pair range{form.constant, form.constant};
    for (std::size_t i = 0; i < form.strides.size(); ++i)
        (form.strides[i] < 0 ? range.first : range.second) +=
            form.strides[i] * (index_counts(shape)[i] - 1);
    return range;
}

bool keeps_threads_apart(const Affine& position, i64 bytes, const LaunchShape& shape) {
    std::array<std::pair<i64, i64>, 6> steps;
    for (std::size_t i = 0; i < steps.size(); ++i)
        steps[i] = {std::abs(position.strides[i]), index_counts(shape)[i]};
    std::sort(steps.begin(), steps.end());
    for (const auto& [stride, count] : steps) {
        if (count > 1 && stride < bytes) return false;
        bytes += stride * (count - 1);
    }
    return true;
}

ExpressionId Expressions::push(Node node) {
    nodes_.push_back(node);
    return static_cast<ExpressionId>(nodes_.size() - 1);
}

std::optional<ExpressionId> Expressions::add(const Dataflow& kernel, const ptx::Operand& operand) {
    const std::optional<ExpressionId> base = follow(kernel, operand, 4, 0);
    if (!base || operand.offset == 0) return base;
    return push({Operation::sum, *base, push({Operation::constant, operand.offset})});
}

std::optional<ExpressionId> Expressions::follow(const Dataflow& kernel, const ptx::Operand& operand,
                                                int bytes, int depth) {
    if (const std::optional<u64> bits = operand.bits())
        return push(
            {Operation::constant, bytes == 4 ? static_cast<i32>(*bits) : static_cast<i64>(*bits)});
    const auto* const special =
        std::find(special_registers.begin(), special_registers.end(), operand.text);
    if (special != special_registers.end())
        return push({Operation::special, special - special_registers.begin()});
    if (const auto known = registers_.find(operand.text); known != registers_.end())
        return known->second;
    const ptx::Instruction* const made = kernel.only_definition(operand);
    if (made == nullptr || depth > deepest_expression) return std::nullopt;
    registers_[operand.text] = std::nullopt;
    if (std::optional<Root> argument = argument_read_by(kernel, *made)) {
        const int width = ptx::type_bytes(made->type());
        for (const ptx::Operand& element : made->operands[0].elements()) {
            if (element.text == operand.text && width >= 4 && width <= 8 &&
                width == kernel.register_bytes(operand.text))
                return registers_[operand.text] =
                           push({Operation::argument, argument->argument, argument->offset, width});
            argument->offset += width;
        }
        return std::nullopt;
    }
    const std::optional<ExpressionId> id = follow(kernel, *made, depth + 1);
    return registers_[operand.text] = id;
}

std::optional<ExpressionId> Expressions::follow(const Dataflow& kernel,
                                                const ptx::Instruction& made, int depth) {
    const std::vector<std::string_view> types = made.types();
    const auto is_usable = [](std::string_view type) {
        return ptx::is_among(type, "u32 s32 b32 u64 s64 b64");
    };
    if (types.empty() || !std::all_of(types.begin(), types.end(), is_usable) ||
        !made.operands[0].is_name() || !made.is("mov cvta cvt add sub mul mad shl") ||
        !made.modifier_among("hi sat cc").empty())
        return std::nullopt;
    const int source_bytes = ptx::type_bytes(types.back());
    const int bytes = made.has("wide") ? 8 : ptx::type_bytes(types[0]);
    std::vector<ExpressionId> terms;
    for (std::size_t i = 1; i < made.operands.size(); ++i) {
        const std::optional<ExpressionId> term =
            follow(kernel, made.operands[i], i == 3 ? bytes : source_bytes, depth);
        if (!term) return std::nullopt;
        const bool is_widened = i < 3 && source_bytes < bytes && types.back()[0] != 's';
        terms.push_back(is_widened ? push({Operation::as_unsigned, *term, *term}) : *term);
    }
    if (terms.size() != (made.is("mov cvta cvt") ? 1U : (made.is("mad") ? 3U : 2U)))
        return std::nullopt;
    // A 64-bit register may serve as a narrower operand.
    if (terms.size() == 1)
        return push({Operation::narrow, terms[0], terms[0], std::min(bytes, source_bytes)});
    if (made.is("add sub"))
        return push(
            {made.is("add") ? Operation::sum : Operation::difference, terms[0], terms[1], bytes});
    if (made.is("shl")) {
        const u64 shift = made.operands[2].bits().value_or(64);
        if (shift > 30) return std::nullopt;
        terms[1] = push({Operation::constant, i64{1} << shift});
    }
    const ExpressionId product = push({Operation::product, terms[0], terms[1], bytes});
    return made.is("mad") ? push({Operation::sum, product, terms[2], bytes}) : product;
}

std::optional<Affine> Expressions::combine(const Node& node, const Affine& a, const Affine& b,
                                           const LaunchShape& shape) {
    switch (node.operation) {
        case Operation::sum: return scaled_sum(a, b, 1);
        case Operation::difference: return scaled_sum(a, b, -1);
        case Operation::as_unsigned:
            return range_of(a, shape).first >= 0 ? std::optional(a) : std::nullopt;
        case Operation::product:
            if ((!is_uniform(a) && !is_uniform(b)) ||
                magnitude_of(a, shape) * magnitude_of(b, shape) > largest_value)
                return std::nullopt;
            return is_uniform(a) ? scaled_sum({}, b, a.constant) : scaled_sum({}, a, b.constant);
        default: return a;
    }
}

std::vector<std::optional<Affine>> Expressions::evaluate(
    const LaunchShape& shape, const std::vector<std::string>& arguments) const {
    std::vector<std::optional<Affine>> values;
    for (const Node& node : nodes_) {
        std::optional<Affine> value;
        if (node.operation == Operation::constant) {
            value = Affine{node.a};
        } else if (node.operation == Operation::special) {
            value = Affine{node.a < 6 ? 0 : index_counts(shape)[node.a - 6]};
            if (node.a < 6) value->strides[node.a] = 1;
        } else if (node.operation == Operation::argument) {
            if (node.a < std::ssize(arguments))
                value = argument_value(arguments[node.a], node.b, node.bytes);
        } else if (values[node.a] && values[node.b]) {
            value = combine(node, *values[node.a], *values[node.b], shape);
        }
        if (value && magnitude_of(*value, shape) > largest_value) value.reset();
        if (value && node.bytes == 4 &&
            (range_of(*value, shape).first < std::numeric_limits<i32>::min() ||
             range_of(*value, shape).second > std::numeric_limits<i32>::max()))
            value.reset();
        values.push_back(value);
    }
    return values;
}

}  // namespace texscope::instrument
