#include "trace/capture/numba_parameters.h"

#include <regex>

#include "trace/capture/symbol.h"

namespace texscope::trace {

bool is_numba_symbol(const std::string& symbol) {
    // A version and then the compiler's settings, as two ABI tags.
    static const std::regex tags(R"(B\d+v\d+B\d)");
    return symbol.starts_with("_Z") && std::regex_search(symbol, tags);
}

std::vector<NumbaParameter> numba_parameters(const std::vector<std::string>& python_types) {
    static const std::regex array(R"(Array<([\w ]+), (\d), .*>)");
    std::vector<NumbaParameter> parameters;
    for (std::size_t argument = 0; argument < python_types.size(); ++argument) {
        const auto add = [&](std::string type, std::string part) {
            parameters.push_back({std::move(type), argument, std::move(part)});
        };
        std::smatch parts;
        if (!std::regex_match(python_types[argument], parts, array)) {
            if (!parse_type(python_types[argument]).element) return {};
            add(python_types[argument], "");
            continue;
        }
        add("void*", ".meminfo");
        add("void*", ".parent");
        add("long", ".size");
        add("long", ".itemsize");
        add(parts.str(1) + "*", "");
        for (const char* member : {".shape[", ".strides["}) {
            for (int axis = 0; axis < std::stoi(parts[2]); ++axis)
                add("long", member + std::to_string(axis) + "]");
        }
    }
    return parameters;
}

}  // namespace texscope::trace
