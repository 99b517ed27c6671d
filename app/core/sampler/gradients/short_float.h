// The arithmetic in which the texture unit measures gradients: floats with nine fraction bits,
// with every result cut towards zero.
#pragma once

namespace texscope::short_float {

/// A double holds every such float exactly.
using Short = double;

/// NaN counts as 0, and anything from 2^97 on as infinite.
Short shortened(float value);
/// `to - from`, with one bit more than a float's subtraction keeps.
Short difference(float to, float from);

double last_place(Short value);
Short add(Short a, Short b);
Short multiply(Short a, Short b);
/// By a constant.
Short scale(Short value, double factor);
/// To base 2, in 256ths, and under 32. `value` is not negative.
int logarithm(Short value);

}  // namespace texscope::short_float
