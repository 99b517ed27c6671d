#include <algorithm>

#include "instrument/analysis/places.h"
#include "instrument/passes/passes.h"

namespace texscope::instrument {
namespace {

/// Beyond this, further calls share their function, and its checks name no line.
constexpr std::size_t most_copied_statements = 100'000;
constexpr int deepest_copy = 8;

class CallCloner {
  public:
    explicit CallCloner(ptx::Module& module) : module_(module) {}

    void clone_calls_in(std::size_t function, int depth) {
        for (std::size_t i = 0; i < module_.functions[function].body.size(); ++i) {
            const ptx::Statement call = module_.functions[function].body[i];
            const ptx::Operand* const name = call.instruction.callee();
            const ptx::Function* const callee =
                name != nullptr ? module_.function(name->text) : nullptr;
            if (callee == nullptr || !call.location || copied_ > most_copied_statements ||
                !is_library(*callee) || !has_access(*callee, depth))
                continue;
            ptx::Function copy = placed_copy(*callee, *call.location);
            module_.functions[function]
                .body[i]
                .instruction.operands[name - call.instruction.operands.data()]
                .text = copy.name;
            module_.functions.push_back(std::move(copy));
            clone_calls_in(module_.functions.size() - 1, depth + 1);
        }
    }

    /// Also false if a copy would duplicate a variable.
    bool is_library(const ptx::Function& function) const {
        return function.is_defined && !function.is_kernel &&
               std::none_of(
                   function.body.begin(), function.body.end(),
                   [&](const ptx::Statement& statement) {
                       const auto file = module_.files.find(
                           statement.location ? module_.locations[*statement.location].file : -1);
                       return ptx::is_among(statement.declared.space, "shared global") ||
                              (file != module_.files.end() && !is_library_file(file->second));
                   });
    }

  private:
    bool has_access(const ptx::Function& function, int depth) const {
        return depth < deepest_copy &&
               std::any_of(
                   function.body.begin(), function.body.end(),
                   [&](const ptx::Statement& statement) {
                       if (const ptx::Operand* name = statement.instruction.callee()) {
                           const ptx::Function* const callee = module_.function(name->text);
                           return callee != nullptr && has_access(*callee, depth + 1);
                       }
                       return statement.is("tex tld4 suld sust atom red bar barrier") ||
                              (statement.is("ld st") && statement.instruction.space() == "global");
                   });
    }

    /// A location that is `inner`, but inlined at `call`.
    u32 inlined(u32 inner, u32 call, const std::string& label) {
        ptx::Location location = module_.locations[inner];
        if (!location.inlined_at) location.function_label = label;
        location.inlined_at =
            location.inlined_at ? inlined(*location.inlined_at, call, label) : call;
        module_.locations.push_back(std::move(location));
        return static_cast<u32>(module_.locations.size() - 1);
    }

    ptx::Function placed_copy(ptx::Function function, u32 call) {
        module_.strings[function.name] = function.name;
        for (ptx::Statement& statement : function.body)
            statement.location =
                statement.location ? inlined(*statement.location, call, function.name) : call;
        copied_ += function.body.size();
        function.linkage.clear();
        function.name += fmt::format("$copy{}", module_.functions.size());
        return function;
    }

    ptx::Module& module_;
    std::size_t copied_ = 0;
};

}  // namespace

void clone_library_calls(ptx::Module& module) {
    CallCloner cloner(module);
    for (std::size_t i = 0, originals = module.functions.size(); i < originals; ++i) {
        if (!cloner.is_library(module.functions[i])) cloner.clone_calls_in(i, 0);
    }
}

}  // namespace texscope::instrument
