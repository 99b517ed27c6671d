#include <algorithm>
#include <vector>

#include "device/cpu/natives/natives.h"

namespace texscope::cpu {
namespace {

const std::vector<Native>& all_natives() {
    static const std::vector<Native> all = [] {
        using namespace natives;
        std::vector<Native> list{defer,      schedule,       trap,         read_clock,
                                 load,       store,          load_shared,  store_shared,
                                 atomic,     natives::fetch, read_surface, write_surface,
                                 query_size, divide,         find_nth_bit, widen,
                                 narrow,     narrow_to_half, rounded,      call_library};
        for (const auto functions : {check_functions(), system_functions(), probe_functions()}) {
            for (const ExternalFunction& function : functions) list.push_back(function.native);
        }
        return list;
    }();
    return all;
}

}  // namespace

Native find_external_function(std::string_view name) {
    for (const auto functions : {check_functions(), system_functions(), probe_functions()}) {
        const auto found = std::ranges::find(functions, name, &ExternalFunction::name);
        if (found != functions.end()) return found->native;
    }
    return nullptr;
}

const Native* native_table() { return all_natives().data(); }

u32 place_in_native_table(Native native) {
    return static_cast<u32>(std::ranges::find(all_natives(), native) - all_natives().begin());
}

}  // namespace texscope::cpu
