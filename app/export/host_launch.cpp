#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"
#include "export/host_code.h"
#include "export/literals.h"

namespace texscope {
namespace {

constexpr u32 default_shared_limit = 48 << 10;

// What a launch function uses beside the generated names, and what windows.h has as macros.
constexpr std::string_view names_in_launches =
    "step_number mouse textures arguments grid block texture_object surface_object upload download "
    "upload_rgb download_rgb texels_of make_levels address_of check_cuda near far small IN OUT";

std::string kernel_of(const HostCode& code, const ExportedPass& pass) {
    return (code.is_runtime() ? "exported_" : "kernel_") + pass.name;
}

std::string kernel_symbol(const Program& program) {
    const auto kernel = std::ranges::find(program.symbols, true, &Symbol::is_kernel);
    if (kernel == program.symbols.end())
        throw SystemError(fmt::format("the compiled module lacks {}", program.signature.entry));
    return name_in_module(*kernel);
}

void declare_module(HostCode& code, const ExportedModule& module) {
    std::string& declarations = code.blanks.values["KERNEL_DECLARATIONS"];
    const auto declare = [&](std::string_view type, const std::string& name) {
        declarations += fmt::format("{} {};\n", type, name);
        code.taken.insert(name);
    };
    declarations += fmt::format("// From {}.cu.\n", module.name);
    if (code.is_runtime()) {
        for (const ExportedPass* pass : module.request.passes)
            declare("extern const void* const", kernel_of(code, *pass));
        for (const auto& entry : module.variables)
            declare("extern const void* const", entry.second.identifier);
    } else {
        declare("CUmodule", module.name);
        code.add_line("SET_UP",
                      fmt::format("CUDA(cuModuleLoad(&{0}, (folder / \"{0}.fatbin\").c_str()));",
                                  module.name));
        for (const ExportedPass* pass : module.request.passes) {
            declare("CUfunction", kernel_of(code, *pass));
            code.add_line("SET_UP", fmt::format("CUDA(cuModuleGetFunction(&{}, {}, {}));",
                                                kernel_of(code, *pass), module.name,
                                                string_literal(kernel_symbol(pass->program()))));
        }
        code.add_line("TEAR_DOWN", fmt::format("CUDA(cuModuleUnload({}));", module.name));
    }
    declarations += '\n';
}

/// Writes the function that launches one pass once.
class LaunchWriter {
  public:
    LaunchWriter(HostCode& code, const ExportedPass& pass)
        : code_(code),
          pass_(pass),
          module_(module_of(pass, code.modules)),
          memory_(describe_memory(code, pass)),
          locals_(code.taken) {}

    void write() && {
        if (!pass_.starts_from.empty())
            add(fmt::format("upload({}, texels_of({}).data());  // the kernel works in place",
                            code_.texture(pass_.plan.writes), code_.texture(pass_.starts_from)));
        for (const std::string& statement : memory_.before_launch) add(statement);
        for (const std::size_t slot : bound_variables(pass_)) write_variable(slot);
        write_launch();
        for (const std::string& statement : memory_.after_launch) add(statement);
        for (const std::string& key : pass_.written) write_levels(key);
        for (const VariableCopy& copy : copies_after(pass_, code_.modules)) write_copy(copy);
        code_.blanks.values["LAUNCHES"] +=
            fmt::format("void launch_{}() {{\n{}}}\n\n", pass_.name, body_);
    }

  private:
    void add(std::string_view line) { body_ += fmt::format("    {}\n", line); }

    SlotCode write_slot(std::size_t slot) {
        SlotCode written = describe_slot(code_, pass_, memory_, slot, locals_);
        for (const std::string& line : written.lines) add(line);
        return written;
    }

    std::string address_of(const ExportedModule& module, const std::string& name) {
        code_.blanks.conditions["variables"] = true;
        const ExportedVariable& variable = module.variables.at(name);
        return code_.is_runtime() ? fmt::format("address_of({})", variable.identifier)
                                  : fmt::format("address_of({}, {})", module.name,
                                                string_literal(name_in_module(*variable.symbol)));
    }

    void write_variable(std::size_t slot) {
        const StorageSlot& storage = pass_.signature().slots[slot];
        const SlotCode value = write_slot(slot);
        // Another pass of the module may set it to a value of its own.
        const bool is_set_once = !value.changes && module_.request.passes.size() == 1;
        add(fmt::format("{}CUDA({}({}, &{}, {}));", is_set_once ? "if (step_number == 0) " : "",
                        code_.is_runtime() ? "cudaMemcpyToSymbol" : "cuMemcpyHtoD",
                        code_.is_runtime() ? module_.variables.at(storage.variable).identifier
                                           : address_of(module_, storage.variable),
                        value.name, storage.initial.size()));
    }

    void write_launch() {
        std::vector<std::string> arguments;
        for (std::size_t slot = 0; slot < pass_.signature().argument_count; ++slot)
            arguments.push_back("&" + write_slot(slot).name);
        if (arguments.empty()) arguments.emplace_back("nullptr");
        add(fmt::format("void* arguments[] = {{{}}};", wrapped_list(arguments, 25)));
        const LaunchShape& launch = pass_.plan.launch;
        const std::string kernel = kernel_of(code_, pass_);
        if (launch.shared_bytes > default_shared_limit) {
            add(code_.is_runtime()
                    ? fmt::format("CUDA(cudaFuncSetAttribute({}, "
                                  "cudaFuncAttributeMaxDynamicSharedMemorySize, {}));",
                                  kernel, launch.shared_bytes)
                    : fmt::format("CUDA(cuFuncSetAttribute({}, "
                                  "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, {}));",
                                  kernel, launch.shared_bytes));
        }
        const auto sides = [](Dim3 size) {
            return fmt::format("{}, {}, {}", size.x, size.y, size.z);
        };
        if (code_.is_runtime()) {
            add(fmt::format("const dim3 grid({}), block({});", sides(launch.grid),
                            sides(launch.block)));
            add(fmt::format("CUDA(cudaLaunchKernel({}, grid, block, arguments, {}, nullptr));",
                            kernel, launch.shared_bytes));
        } else {
            add(fmt::format("CUDA(cuLaunchKernel({}, {}, {}, {}, nullptr, arguments, nullptr));",
                            kernel, sides(launch.grid), sides(launch.block), launch.shared_bytes));
        }
    }

    void write_levels(const std::string& key) {
        const Shape& shape = code_.setup.texture(key).shape;
        if (shape.levels == 1) return;
        const Format& format = *shape.format;
        const bool is_half = format.is_float() && format.layout.channel_bytes == 2;
        const bool is_normalized = !format.is_float() && !format.is_integer();
        code_.blanks.conditions["makes_levels"] = true;
        code_.blanks.conditions["halves"] |= is_half;
        add(fmt::format("make_levels<{}>({}{});", is_half ? "__half" : channel_type(format.layout),
                        code_.texture(key),
                        is_normalized ? fmt::format(", {}", channel_bits(format.layout, 1)) : ""));
    }

    void write_copy(const VariableCopy& copy) {
        add("// Each module has its own copy of this variable.");
        add(fmt::format("CUDA({}({}, {}, {}{}));",
                        code_.is_runtime() ? "cudaMemcpy" : "cuMemcpyDtoD",
                        address_of(*copy.to, copy.name), address_of(module_, copy.name),
                        module_.variables.at(copy.name).symbol->size,
                        code_.is_runtime() ? ", cudaMemcpyDeviceToDevice" : ""));
    }

    HostCode& code_;
    const ExportedPass& pass_;
    const ExportedModule& module_;
    PassMemory memory_;
    std::set<std::string> locals_;
    std::string body_;
};

std::string swap_statement(const HostCode& code, const std::vector<std::string>& keys) {
    return fmt::format("std::swap({}, {});", code.texture(keys[0]), code.texture(keys[1]));
}

void add_to_step(HostCode& code, const ExportedPass& pass) {
    const Pass& chosen = pass.chosen;
    if (!chosen.enabled)
        return code.add_line("STEP", fmt::format("// {} was disabled.", pass.name));
    const std::string indent = chosen.repeat > 1 ? "    " : "";
    if (chosen.repeat > 1)
        code.add_line("STEP", fmt::format("for (int i = 0; i < {}; ++i) {{", chosen.repeat));
    code.add_line("STEP", fmt::format("{}launch_{}();", indent, pass.name));
    if (!chosen.swap.empty()) code.add_line("STEP", indent + swap_statement(code, chosen.swap));
    if (chosen.repeat > 1) code.add_line("STEP", "}");
}

}  // namespace

void describe_launches(HostCode& code) {
    Blanks& blanks = code.blanks;
    for (const char* name : {"KERNEL_DECLARATIONS", "SET_UP", "TEAR_DOWN", "LAUNCHES"})
        blanks.values[name] = "";
    for (const char* name : {"surfaces", "mouse", "halves", "rgb", "variables", "makes_levels"})
        blanks.conditions[name] = false;
    for (const std::string_view name : split(names_in_launches, ' ')) code.taken.emplace(name);

    for (const ExportedModule& module : code.modules) declare_module(code, module);
    for (const ExportedPass* pass : code.setup.enabled_passes()) LaunchWriter(code, *pass).write();
    if (code.setup.swaps_each_step)
        code.add_line("STEP",
                      "if (step_number > 0) " + swap_statement(code, {input_key, output_key}));
    for (const ExportedPass& pass : code.setup.passes) add_to_step(code, pass);

    std::vector<std::string> buffers;
    for (const auto& entry : code.buffers) buffers.push_back(entry.second);
    blanks.values["BUFFER_NAMES"] = wrapped_list(buffers, 25);
    blanks.conditions["buffers"] = !buffers.empty();
    blanks.conditions["samplers"] = !code.samplers.empty();
    blanks.conditions["objects"] = !code.samplers.empty() || blanks.conditions["surfaces"];
    blanks.conditions["swaps"] = !code.setup.swaps().empty();
}

}  // namespace texscope
