// The C library's mathematics, for PTX's approximate instructions and for kernels that were
// compiled without the CUDA Toolkit.
#include <cmath>

#include "device/cpu/natives/natives.h"

namespace texscope::cpu {
namespace {

struct LibraryFunction {
    std::string_view name;
    float (*for_floats)(float, float);
    double (*for_doubles)(double, double);
};

#define TEXSCOPE_OF_ONE(name)                                                                     \
    LibraryFunction {                                                                             \
#name, [](float x,                                                                        \
                  float) -> float { return name##f(x); },                                         \
                                                       [](double x,                               \
                                                          double) -> double { return ::name(x); } \
    }
#define TEXSCOPE_OF_TWO(name)                                                                     \
    LibraryFunction {                                                                             \
#name, [](float x, float y) { return name##f(x, y); },                                    \
                                                            [](double x,                          \
                                                               double y) { return ::name(x, y); } \
    }

constexpr LibraryFunction library[] = {
    TEXSCOPE_OF_ONE(sin),   TEXSCOPE_OF_ONE(cos),       TEXSCOPE_OF_ONE(tan),
    TEXSCOPE_OF_ONE(asin),  TEXSCOPE_OF_ONE(acos),      TEXSCOPE_OF_ONE(atan),
    TEXSCOPE_OF_ONE(sinh),  TEXSCOPE_OF_ONE(cosh),      TEXSCOPE_OF_ONE(tanh),
    TEXSCOPE_OF_ONE(asinh), TEXSCOPE_OF_ONE(acosh),     TEXSCOPE_OF_ONE(atanh),
    TEXSCOPE_OF_ONE(exp),   TEXSCOPE_OF_ONE(exp2),      TEXSCOPE_OF_ONE(exp10),
    TEXSCOPE_OF_ONE(expm1), TEXSCOPE_OF_ONE(log),       TEXSCOPE_OF_ONE(log2),
    TEXSCOPE_OF_ONE(log10), TEXSCOPE_OF_ONE(log1p),     TEXSCOPE_OF_ONE(cbrt),
    TEXSCOPE_OF_ONE(logb),  TEXSCOPE_OF_ONE(round),     TEXSCOPE_OF_ONE(erf),
    TEXSCOPE_OF_ONE(erfc),  TEXSCOPE_OF_ONE(tgamma),    TEXSCOPE_OF_ONE(lgamma),
    TEXSCOPE_OF_ONE(j0),    TEXSCOPE_OF_ONE(j1),        TEXSCOPE_OF_ONE(y0),
    TEXSCOPE_OF_ONE(y1),    TEXSCOPE_OF_TWO(pow),       TEXSCOPE_OF_TWO(atan2),
    TEXSCOPE_OF_TWO(hypot), TEXSCOPE_OF_TWO(fmod),      TEXSCOPE_OF_TWO(remainder),
    TEXSCOPE_OF_TWO(fdim),  TEXSCOPE_OF_TWO(nextafter), TEXSCOPE_OF_TWO(scalb)};

#undef TEXSCOPE_OF_TWO
#undef TEXSCOPE_OF_ONE

template <class Real>
void apply(Context& context, u32 lanes, Real (*function)(Real, Real)) {
    Real* const first = context.operand<Real>(0);
    for_each_lane(lanes, [&](int lane) {
        first[lane] = function(first[lane], context.operand<Real>(2)[lane]);
    });
}

}  // namespace

std::optional<u16> library_function(std::string_view name) {
    for (const LibraryFunction& function : library) {
        if (function.name == name) return static_cast<u16>(&function - library);
    }
    return std::nullopt;
}

void natives::call_library(Context& context, u32 lanes, u32 options) {
    const auto chosen = bits_as<LibraryOptions>(options);
    const LibraryFunction& function = library[chosen.function];
    chosen.is_double ? apply(context, lanes, function.for_doubles)
                     : apply(context, lanes, function.for_floats);
}

}  // namespace texscope::cpu
