// A thin layer over LLVM's C interface, in which a value is a scalar or has a lane for each thread
// of a warp. An operation on both kinds spreads the scalar over the lanes.
#pragma once

#include <llvm-c/Core.h>

#include <optional>
#include <string>
#include <vector>

#include "device/cpu/abi.h"

namespace texscope::cpu {

class Ir;

class Value {
  public:
    Value() = default;
    Value(Ir& ir, LLVMValueRef ref) : ir_(&ir), ref_(ref) {}

    LLVMValueRef ref() const { return ref_; }
    Ir& ir() const { return *ir_; }
    explicit operator bool() const { return ref_ != nullptr; }
    /// Of one lane; 1 for a predicate.
    int bits() const;
    bool is_float() const;
    bool is_varying() const;
    std::optional<u64> constant() const;

    /// A scalar constant of this value's type.
    Value with_integer(u64 value) const;
    Value with_real(double value) const;

    Value spread() const;
    Value lane(Value index) const;
    /// The same bits.
    Value as_float() const;
    Value as_integer() const;
    /// Cut, or extended with zeros or the sign.
    Value resized(int new_bits, bool is_signed = false) const;
    Value converted(LLVMOpcode cast, int new_bits, bool to_float) const;
    /// Predicates as the bits of a word, and back.
    Value as_lane_mask() const;
    Value as_predicates() const;

    /// The amount must be below bits().
    Value shifted_right(Value amount, bool is_signed = false) const;
    Value operator>>(int amount) const { return shifted_right(with_integer(amount)); }
    Value operator~() const;
    Value operator-() const;

  private:
    LLVMTypeRef element_type() const;

    Ir* ir_ = nullptr;
    LLVMValueRef ref_ = nullptr;
};

/// For integers and, where there is one, for floats.
Value combine(LLVMOpcode for_integers, LLVMOpcode for_floats, Value a, Value b);

#define TEXSCOPE_VALUE_OPERATOR(symbol, for_integers, for_floats) \
    inline Value operator symbol(Value a, Value b) {              \
        return combine(for_integers, for_floats, a, b);           \
    }                                                             \
    inline Value operator symbol(Value a, u64 b) { return a symbol a.with_integer(b); }
TEXSCOPE_VALUE_OPERATOR(+, LLVMAdd, LLVMFAdd)
TEXSCOPE_VALUE_OPERATOR(-, LLVMSub, LLVMFSub)
TEXSCOPE_VALUE_OPERATOR(*, LLVMMul, LLVMFMul)
TEXSCOPE_VALUE_OPERATOR(/, LLVMUDiv, LLVMFDiv)
TEXSCOPE_VALUE_OPERATOR(&, LLVMAnd, LLVMAnd)
TEXSCOPE_VALUE_OPERATOR(|, LLVMOr, LLVMOr)
TEXSCOPE_VALUE_OPERATOR(^, LLVMXor, LLVMXor)
TEXSCOPE_VALUE_OPERATOR(<<, LLVMShl, LLVMShl)
#undef TEXSCOPE_VALUE_OPERATOR

Value compare(LLVMIntPredicate predicate, Value a, Value b);
Value compare(LLVMRealPredicate predicate, Value a, Value b);
inline Value is_equal(Value a, u64 b) { return compare(LLVMIntEQ, a, a.with_integer(b)); }
inline Value is_nonzero(Value a) { return compare(LLVMIntNE, a, a.with_integer(0)); }
inline Value is_nan(Value a) { return compare(LLVMRealUNO, a, a); }
inline Value is_less(Value a, Value b, bool is_signed = false) {
    return compare(is_signed ? LLVMIntSLT : LLVMIntULT, a, b);
}
Value select(Value condition, Value if_true, Value if_false);
inline Value minimum(Value a, Value b, bool is_signed = false) {
    return select(is_less(a, b, is_signed), a, b);
}
inline Value maximum(Value a, Value b, bool is_signed = false) {
    return select(is_less(a, b, is_signed), b, a);
}
/// An intrinsic such as "llvm.fma" whose operands and result have one type. `flag` is a further
/// operand for those that take an i1.
Value intrinsic(const std::string& name, std::vector<Value> operands,
                std::optional<bool> flag = {});

/// Owns a module while it is built.
class Ir {
  public:
    Ir();
    Ir(const Ir&) = delete;
    Ir& operator=(const Ir&) = delete;
    ~Ir();

    LLVMContextRef context() const { return context_; }
    LLVMModuleRef module() const { return module_; }
    LLVMBuilderRef builder() const { return builder_; }

    LLVMTypeRef integer_type(int bits, bool is_varying = false) const;
    LLVMTypeRef pointer_type() const;
    Value integer(int bits, u64 value);
    Value word(u64 value) { return integer(32, value); }
    /// 0 to 31.
    Value lane_numbers();

    /// `base` is a pointer or a 64-bit scalar. Vectors must be aligned to 64 bytes or their size.
    Value load(Value base, u64 offset, int bits, bool is_varying = false);
    void store(Value base, u64 offset, Value value);
    void call(Value address, const std::vector<Value>& arguments);

    LLVMBasicBlockRef new_block(LLVMValueRef function) const;
    void continue_in(LLVMBasicBlockRef block) const { LLVMPositionBuilderAtEnd(builder_, block); }
    void jump(LLVMBasicBlockRef block) const { LLVMBuildBr(builder_, block); }

  private:
    LLVMValueRef pointer_at(Value base, u64 offset, LLVMTypeRef type);

    LLVMContextRef context_;
    LLVMModuleRef module_;
    LLVMBuilderRef builder_;
};

}  // namespace texscope::cpu
