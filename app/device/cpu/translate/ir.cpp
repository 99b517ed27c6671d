#include "device/cpu/translate/ir.h"

#include <algorithm>
#include <array>

#include "ptx/module.h"

namespace texscope::cpu {
namespace {

LLVMTypeRef with_lanes_of(Value value, LLVMTypeRef element) {
    return value.is_varying() ? LLVMVectorType(element, warp_size) : element;
}

LLVMTypeRef float_type(const Ir& ir, int bits) {
    if (bits != 32 && bits != 64) throw ptx::PtxError("an operand has the wrong type");
    return bits == 32 ? LLVMFloatTypeInContext(ir.context())
                      : LLVMDoubleTypeInContext(ir.context());
}

/// LLVM takes for granted that operands suit each other, which PTX from anywhere need not do.
void require_suiting(bool suits) {
    if (!suits) throw ptx::PtxError("an operand has the wrong type");
}

void match(Value& a, Value& b) {
    require_suiting(a.bits() == b.bits() && a.is_float() == b.is_float());
    if (a.is_varying()) b = b.spread();
    if (b.is_varying()) a = a.spread();
}

unsigned alignment_for(int bits, bool is_varying) {
    return std::clamp(bits * (is_varying ? warp_size : 1) / 8, 1, 64);
}

}  // namespace

LLVMTypeRef Value::element_type() const {
    return is_varying() ? LLVMGetElementType(LLVMTypeOf(ref_)) : LLVMTypeOf(ref_);
}

int Value::bits() const {
    if (!is_float()) return static_cast<int>(LLVMGetIntTypeWidth(element_type()));
    return LLVMGetTypeKind(element_type()) == LLVMFloatTypeKind ? 32 : 64;
}

bool Value::is_float() const { return LLVMGetTypeKind(element_type()) != LLVMIntegerTypeKind; }

bool Value::is_varying() const { return LLVMGetTypeKind(LLVMTypeOf(ref_)) == LLVMVectorTypeKind; }

std::optional<u64> Value::constant() const {
    if (LLVMIsAConstantInt(ref_) == nullptr) return std::nullopt;
    return LLVMConstIntGetZExtValue(ref_);
}

Value Value::with_integer(u64 value) const {
    return is_float() ? with_real(static_cast<double>(value)) : ir_->integer(bits(), value);
}

Value Value::with_real(double value) const {
    require_suiting(is_float());
    return {*ir_, LLVMConstReal(element_type(), value)};
}

Value Value::spread() const {
    if (is_varying()) return *this;
    LLVMValueRef nothing = LLVMGetUndef(LLVMVectorType(element_type(), warp_size));
    LLVMValueRef first =
        LLVMBuildInsertElement(ir_->builder(), nothing, ref_, ir_->word(0).ref(), "");
    return {*ir_, LLVMBuildShuffleVector(ir_->builder(), first, nothing,
                                         LLVMConstNull(ir_->integer_type(32, true)), "")};
}

Value Value::lane(Value index) const {
    if (!is_varying()) return *this;
    if (bits() == 1) return as_lane_mask().shifted_right(index).resized(1);
    return {*ir_, LLVMBuildExtractElement(ir_->builder(), ref_, index.ref(), "")};
}

Value Value::converted(LLVMOpcode cast, int new_bits, bool to_float) const {
    LLVMTypeRef element = to_float ? float_type(*ir_, new_bits) : ir_->integer_type(new_bits);
    return {*ir_, LLVMBuildCast(ir_->builder(), cast, ref_, with_lanes_of(*this, element), "")};
}

Value Value::as_float() const { return converted(LLVMBitCast, bits(), true); }

Value Value::as_integer() const { return converted(LLVMBitCast, bits(), false); }

Value Value::resized(int new_bits, bool is_signed) const {
    if (new_bits == bits()) return as_integer();
    return as_integer().converted(new_bits < bits() ? LLVMTrunc : (is_signed ? LLVMSExt : LLVMZExt),
                                  new_bits, false);
}

Value Value::as_lane_mask() const {
    require_suiting(bits() == 1);
    if (!is_varying()) return resized(32, true);
    return {*ir_, LLVMBuildBitCast(ir_->builder(), ref_, ir_->integer_type(32), "")};
}

Value Value::as_predicates() const {
    return {*ir_, LLVMBuildBitCast(ir_->builder(), ref_, ir_->integer_type(1, true), "")};
}

Value Value::shifted_right(Value amount, bool is_signed) const {
    const LLVMOpcode shift = is_signed ? LLVMAShr : LLVMLShr;
    return combine(shift, shift, *this, amount);
}

Value Value::operator~() const { return *this ^ ~u64{0}; }

Value Value::operator-() const {
    return is_float() ? Value(*ir_, LLVMBuildFNeg(ir_->builder(), ref_, ""))
                      : with_integer(0) - *this;
}

Value combine(LLVMOpcode for_integers, LLVMOpcode for_floats, Value a, Value b) {
    match(a, b);
    require_suiting(!a.is_float() || for_floats != for_integers);
    return {a.ir(), LLVMBuildBinOp(a.ir().builder(), a.is_float() ? for_floats : for_integers,
                                   a.ref(), b.ref(), "")};
}

Value compare(LLVMIntPredicate predicate, Value a, Value b) {
    match(a, b);
    require_suiting(!a.is_float());
    return {a.ir(), LLVMBuildICmp(a.ir().builder(), predicate, a.ref(), b.ref(), "")};
}

Value compare(LLVMRealPredicate predicate, Value a, Value b) {
    match(a, b);
    require_suiting(a.is_float());
    return {a.ir(), LLVMBuildFCmp(a.ir().builder(), predicate, a.ref(), b.ref(), "")};
}

Value select(Value condition, Value if_true, Value if_false) {
    require_suiting(condition.bits() == 1);
    if (const std::optional<u64> known = condition.constant())
        return *known != 0 ? if_true : if_false;
    if (condition.is_varying()) if_true = if_true.spread();
    match(if_true, if_false);
    // With a scalar condition, LLVM would branch.
    if (if_true.is_varying() && !condition.is_varying())
        condition = condition.as_lane_mask().as_predicates();
    return {condition.ir(), LLVMBuildSelect(condition.ir().builder(), condition.ref(),
                                            if_true.ref(), if_false.ref(), "")};
}

Value intrinsic(const std::string& name, std::vector<Value> operands, std::optional<bool> flag) {
    Ir& ir = operands[0].ir();
    for (Value& operand : operands) match(operands[0], operand);
    std::vector<LLVMValueRef> arguments;
    for (Value& operand : operands) {
        match(operands[0], operand);
        arguments.push_back(operand.ref());
    }
    if (flag) arguments.push_back(ir.integer(1, *flag ? 1 : 0).ref());
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    LLVMValueRef function = LLVMGetIntrinsicDeclaration(
        ir.module(), LLVMLookupIntrinsicID(name.data(), name.size()), &type, 1);
    return {ir, LLVMBuildCall2(ir.builder(), LLVMGlobalGetValueType(function), function,
                               arguments.data(), static_cast<unsigned>(arguments.size()), "")};
}

Ir::Ir()
    : context_(LLVMContextCreate()),
      module_(LLVMModuleCreateWithNameInContext("kernel", context_)),
      builder_(LLVMCreateBuilderInContext(context_)) {}

Ir::~Ir() {
    LLVMDisposeBuilder(builder_);
    LLVMDisposeModule(module_);
    LLVMContextDispose(context_);
}

LLVMTypeRef Ir::integer_type(int bits, bool is_varying) const {
    require_suiting(bits > 0 && bits <= 64);
    LLVMTypeRef element = LLVMIntTypeInContext(context_, bits);
    return is_varying ? LLVMVectorType(element, warp_size) : element;
}

LLVMTypeRef Ir::pointer_type() const { return LLVMPointerType(integer_type(8), 0); }

Value Ir::integer(int bits, u64 value) {
    LLVMTypeRef type = integer_type(bits);
    return {*this, LLVMConstInt(type, value & ~u64{0} >> (64 - bits), 0)};
}

Value Ir::lane_numbers() {
    std::array<LLVMValueRef, warp_size> numbers{};
    for (int lane = 0; lane < warp_size; ++lane) numbers[lane] = word(lane).ref();
    return {*this, LLVMConstVector(numbers.data(), warp_size)};
}

LLVMValueRef Ir::pointer_at(Value base, u64 offset, LLVMTypeRef type) {
    LLVMValueRef bytes = base.ref();
    if (LLVMGetTypeKind(LLVMTypeOf(bytes)) != LLVMPointerTypeKind)
        bytes = LLVMBuildIntToPtr(builder_, bytes, pointer_type(), "");
    LLVMValueRef index = integer(64, offset).ref();
    return LLVMBuildBitCast(builder_,
                            LLVMBuildGEP2(builder_, integer_type(8), bytes, &index, 1, ""),
                            LLVMPointerType(type, 0), "");
}

Value Ir::load(Value base, u64 offset, int bits, bool is_varying) {
    LLVMTypeRef type = integer_type(bits, is_varying);
    LLVMValueRef loaded = LLVMBuildLoad2(builder_, type, pointer_at(base, offset, type), "");
    LLVMSetAlignment(loaded, alignment_for(bits, is_varying));
    return {*this, loaded};
}

void Ir::store(Value base, u64 offset, Value value) {
    LLVMSetAlignment(
        LLVMBuildStore(builder_, value.ref(), pointer_at(base, offset, LLVMTypeOf(value.ref()))),
        alignment_for(value.bits(), value.is_varying()));
}

void Ir::call(Value address, const std::vector<Value>& arguments) {
    std::vector<LLVMTypeRef> types;
    std::vector<LLVMValueRef> values;
    for (const Value& argument : arguments) {
        types.push_back(LLVMTypeOf(argument.ref()));
        values.push_back(argument.ref());
    }
    const auto count = static_cast<unsigned>(arguments.size());
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(context_), types.data(), count, 0);
    LLVMBuildCall2(builder_, type, pointer_at(address, 0, type), values.data(), count, "");
}

LLVMBasicBlockRef Ir::new_block(LLVMValueRef function) const {
    return LLVMAppendBasicBlockInContext(context_, function, "");
}

}  // namespace texscope::cpu
