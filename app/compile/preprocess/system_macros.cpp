#include "compile/preprocess/system_macros.h"

#include <fmt/format.h>

#include "compile/parse/tokens.h"
#include "compile/preprocess/directives.h"

namespace texscope {
namespace {

/// The parser must still see these words, or standard_names.h defines them in a form that suits
/// NVRTC. None can be a number in a condition, so it is enough that they are defined.
bool must_stay_a_word(std::string_view name) {
    return is_one_of(
        name,
        "__host__ __device__ __global__ __shared__ __constant__ __managed__ __forceinline__ "
        "__noinline__ __align__ __builtin_align__ __launch_bounds__ __grid_constant__ __restrict__ "
        "__inline__ assert NULL NAN INFINITY HUGE_VAL HUGE_VALF DBL_EPSILON DBL_MIN DBL_MAX "
        "CUDART_INF_F CUDART_NAN_F");
}

}  // namespace

void SystemMacros::add(std::string_view line, const std::string* origin) {
    const std::string_view rest = line.substr(line.find(' ') + 1);
    if (rest.empty()) return;
    const std::string_view name = next_token(rest).text;
    lines_.push_back({line, name, origin});
    bodies_.emplace(name, rest.substr(name.size()));
}

std::map<std::string, std::string> SystemMacros::needed_for(
    const std::set<std::string>& tested) const {
    std::set<std::string_view> needed;
    std::vector<std::string_view> unread(tested.begin(), tested.end());
    while (!unread.empty()) {
        const std::string_view name = unread.back();
        unread.pop_back();
        if (!needed.insert(name).second || must_stay_a_word(name)) continue;
        for (auto [entry, end] = bodies_.equal_range(name); entry != end; ++entry) {
            const bool pastes = contains(entry->second, "##");
            for (const std::string_view word : identifiers_in(entry->second)) {
                unread.push_back(word);
                // `PREFIX_##name` can make any macro that starts so.
                for (auto other = bodies_.lower_bound(word);
                     pastes && word.size() > 3 && word.ends_with('_') && other != bodies_.end() &&
                     other->first.starts_with(word);
                     ++other)
                    unread.push_back(other->first);
            }
        }
    }
    std::map<std::string, std::string> lines;
    for (const Line& line : lines_) {
        if (line.origin == nullptr || !needed.contains(line.name)) continue;
        lines[*line.origin] += line.text.starts_with("#define") && must_stay_a_word(line.name)
                                   ? fmt::format("#define {0} {0}\n", line.name)
                                   : fmt::format("{}\n", line.text);
    }
    return lines;
}

}  // namespace texscope
