// The parameters of a kernel that Numba has compiled. Its symbol has Python's types.
#pragma once

#include <string>
#include <vector>

namespace texscope::trace {

struct NumbaParameter {
    std::string type;  // as C++ would have it
    /// The Python argument that it is a part of, and what follows that one's name: ".shape[0]".
    std::size_t argument = 0;
    std::string part;
};

bool is_numba_symbol(const std::string& symbol);
/// Empty unless all are numbers or arrays.
std::vector<NumbaParameter> numba_parameters(const std::vector<std::string>& python_types);

}  // namespace texscope::trace
