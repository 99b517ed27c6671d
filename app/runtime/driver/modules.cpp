#include "runtime/driver/modules.h"

#include <fmt/format.h>

#include <cstring>
#include <set>

#include "compile/backend/machine_code.h"
#include "core/limits.h"
#include "platform/files.h"
#include "ptx/extract.h"
#include "ptx/image.h"
#include "ptx/link.h"
#include "ptx/references.h"

namespace texscope::runtime {
namespace {

struct Link {
    std::vector<std::string> images;
    /// Stands for the linked binary: a mark, and the number of its parts in `linked_images`.
    std::string result;
};

constexpr std::string_view linked_mark = "\177texscope link ";

auto& modules = *new Handles<Module, CUmodule>;
auto& links = *new Handles<Link, CUlinkState>;
auto& linked_images = *new std::vector<std::vector<std::string>>;

/// The newest that a GPU of this architecture could run, or else the oldest.
ptx::PackedPtx best_of(const std::vector<ptx::PackedPtx>& texts) {
    return *std::ranges::min_element(texts, {}, [](const ptx::PackedPtx& text) {
        return text.architecture <= architecture ? -text.architecture : text.architecture;
    });
}

std::set<std::string> functions_pointed_to(const ptx::Module& module) {
    std::set<std::string> named;
    for (const ptx::Variable& variable : module.variables)
        named.insert(variable.mentions.begin(), variable.mentions.end());
    for (const ptx::Function& function : module.functions) {
        for (const ptx::Statement& statement : function.body) {
            if (statement.is("mov")) named.insert(statement.instruction.operands.back().text);
        }
    }
    std::erase_if(named, [&](const std::string& name) {
        return name.starts_with('%') || module.function(name) == nullptr ||
               module.function(name)->is_kernel;
    });
    return named;
}

bool calls_through_pointers(const ptx::Module& module) {
    return std::ranges::any_of(module.functions, [&](const ptx::Function& function) {
        return std::ranges::any_of(function.body, [&](const ptx::Statement& statement) {
            const ptx::Operand* const callee = statement.instruction.callee();
            return callee != nullptr && module.function(callee->text) == nullptr;
        });
    });
}

void place_variables(Module& module) {
    const std::set<std::string> pointed_to = functions_pointed_to(module.code);
    module.pointed_to = {pointed_to.begin(), pointed_to.end()};
    std::stable_partition(
        module.code.functions.begin(), module.code.functions.end(),
        [&](const ptx::Function& function) { return pointed_to.contains(function.name); });
    module.layout = ptx::lay_out_data(module.code);
    // The host reaches __managed__ variables, which lie among the others.
    module.variables = std::make_unique<Block>(module.layout.bytes, true);
    const u64 start = module.variables->address();
    for (const ptx::PlacedVariable& variable : module.layout.variables) {
        if (variable.space == "shared" || variable.bytes == 0) continue;
        std::ranges::copy(variable.contents, own_view_of(module.address_of(variable)));
        add_allocation({module.address_of(variable), variable.bytes});
    }
    for (const ptx::Relocation& relocation : module.layout.relocations) {
        const u64 bits = (start + relocation.target) >> 8 * relocation.first_byte;
        std::memcpy(own_view_of(start + relocation.at), &bits, relocation.bytes);
    }
    for (ptx::Variable& variable : module.code.variables)
        variable.initializer = {}, variable.mentions = {};
}

void unload(CUmodule handle) {
    const Module& module = modules[handle];
    for (const auto& [name, function] : module.functions) functions().remove(function);
    for (const ptx::PlacedVariable& variable : module.layout.variables) {
        if (variable.space != "shared") remove_allocation(module.address_of(variable));
    }
    modules.remove(handle);
}

CUmodule load_images(const std::vector<std::string_view>& images) {
    Context& context = current_context();
    const auto module = std::make_shared<Module>();
    try {
        std::vector<ptx::Module> parts;
        for (const std::string_view image : images) {
            const std::vector<ptx::PackedPtx> texts = ptx::find_ptx(image);
            if (texts.empty()) continue;
            module->architecture = best_of(texts).architecture;
            parts.push_back(ptx::read_module(best_of(texts).unpack()));
        }
        if (parts.empty())
            stop_program(
                fmt::format("the program's kernels have no PTX, and the CPU device cannot run a "
                            "GPU's machine code. "
                            "Build them with -arch=sm_{0}, or add -gencode "
                            "arch=compute_{0},code=compute_{0}; ask NVRTC for compute_{0}",
                            architecture));
        module->code = ptx::with_references_as_handles(ptx::link(std::move(parts)));
        for (const ptx::Variable& variable : module->code.variables) {
            if (!variable.reference.empty())
                module->references[variable.name] =
                    std::make_shared<Reference>(Reference{variable.reference == "surfref"});
        }
        place_variables(*module);
    } catch (const ptx::PtxError&) {
        throw Failure{CUDA_ERROR_INVALID_PTX};
    }
    CUmodule handle = modules.add(module);
    context.own(key_of(handle), [handle] { unload(handle); });
    return handle;
}

CUmodule load_image(const void* image) {
    const char* const text = &out(static_cast<const char*>(image));
    if (std::strncmp(text, linked_mark.data(), linked_mark.size()) == 0) {
        const std::vector<std::string>& parts =
            linked_images.at(std::stoul(text + linked_mark.size()));
        return load_images({parts.begin(), parts.end()});
    }
    const bool is_text = std::all_of(text, text + strnlen(text, 4),
                                     [](char byte) { return byte >= '\t' && byte < 127; });
    require(!is_text || std::strstr(text, ".version") != nullptr, CUDA_ERROR_INVALID_IMAGE);
    return load_images(ptx::images_at(image));
}

std::string read_image(const char* path) {
    try {
        return read_file(&out(path), limits::cache_bytes);
    } catch (const FileError&) {
        throw Failure{CUDA_ERROR_FILE_NOT_FOUND};
    }
}

CUfunction make_function(const std::shared_ptr<Module>& module, const ptx::Function& entry) {
    std::vector<std::string> wanted{entry.name};
    for (const ptx::Variable& variable : module->code.variables) {
        if (variable.space != "shared") wanted.push_back(variable.name);
    }
    ptx::Module part = ptx::extract(module->code, wanted);
    if (calls_through_pointers(part) || !functions_pointed_to(part).empty()) {
        wanted.insert(wanted.end(), module->pointed_to.begin(), module->pointed_to.end());
        part = ptx::extract(module->code, wanted);
    }
    if (std::ranges::count(part.functions, true, &ptx::Function::is_kernel) > 1)
        not_implemented(fmt::format("launches from a kernel, as in {}", demangled(entry.name)));
    Function function{module, entry.name, ptx::write_module(part), describe_cpu_kernel(part)};
    if (function.kernel.layout.bytes != module->layout.bytes)
        not_implemented("PTX that declares .global or .const variables inside functions");
    for (const ptx::Variable& parameter : entry.parameters)
        function.argument_sizes.push_back(parameter.bytes);
    function.most_dynamic_shared_bytes =
        usual_shared_bytes -
        std::min<u64>(function.kernel.layout.static_shared_bytes, usual_shared_bytes);
    function.number = machine().worker.next_module_number();
    return functions().add(std::make_shared<Function>(std::move(function)));
}

}  // namespace

Handles<Function, CUfunction>& functions() {
    static auto& all = *new Handles<Function, CUfunction>;
    return all;
}

Module& module_of_handle(CUmodule handle) { return modules[handle]; }

TEXSCOPE_CALL(cuModuleLoadData, CUmodule* module, const void* image) {
    out(module) = load_image(image);
}
TEXSCOPE_CALL(cuModuleLoadFatBinary, CUmodule* module, const void* image) {
    out(module) = load_image(image);
}
TEXSCOPE_CALL(cuModuleLoadDataEx, CUmodule* module, const void* image, unsigned /*count*/,
              CUjit_option* /*options*/, void** /*values*/) {
    out(module) = load_image(image);
}
TEXSCOPE_CALL(cuModuleLoad, CUmodule* module, const char* path) {
    out(module) = load_image(read_image(path).c_str());
}

TEXSCOPE_CALL(cuModuleUnload, CUmodule module) {
    require(modules.contains(module), CUDA_ERROR_INVALID_HANDLE);
    release_owned(key_of(module));
}

TEXSCOPE_CALL(cuModuleGetFunction, CUfunction* function, CUmodule handle, const char* name) {
    const std::shared_ptr<Module>& module = modules.shared(handle);
    const ptx::Function* const entry = module->code.function(&out(name));
    require(entry != nullptr && entry->is_kernel && entry->is_defined, CUDA_ERROR_NOT_FOUND);
    if (!module->functions.contains(name))
        module->functions.emplace(name, make_function(module, *entry));
    out(function) = module->functions.at(name);
}

TEXSCOPE_CALL(cuModuleGetGlobal, CUdeviceptr* address, std::size_t* bytes, CUmodule handle,
              const char* name) {
    const ptx::PlacedVariable* const variable = modules[handle].layout.find(&out(name));
    require(variable != nullptr && variable->space != "shared", CUDA_ERROR_NOT_FOUND);
    set_if_wanted(address, modules[handle].address_of(*variable));
    set_if_wanted(bytes, variable->bytes);
}

// With one device, a library is a module, and a kernel a function.
TEXSCOPE_SYMBOL_CALL(load_library, "cuLibraryLoadData", CUmodule* library, const void* image) {
    out(library) = load_image(image);
}
TEXSCOPE_SYMBOL_CALL(load_library_file, "cuLibraryLoadFromFile", CUmodule* library,
                     const char* path) {
    body_cuModuleLoad_call(library, path);
}
TEXSCOPE_SYMBOL_CALL(unload_library, "cuLibraryUnload", CUmodule library) {
    body_cuModuleUnload_call(library);
}
TEXSCOPE_SYMBOL_CALL(library_module, "cuLibraryGetModule", CUmodule* module, CUmodule library) {
    out(module) = library;
}
TEXSCOPE_SYMBOL_CALL(library_kernel, "cuLibraryGetKernel", CUfunction* kernel, CUmodule library,
                     const char* name) {
    body_cuModuleGetFunction_call(kernel, library, name);
}
TEXSCOPE_SYMBOL_CALL(library_global, "cuLibraryGetGlobal", CUdeviceptr* address, std::size_t* bytes,
                     CUmodule library, const char* name) {
    body_cuModuleGetGlobal_call(address, bytes, library, name);
}
TEXSCOPE_SYMBOL_CALL(kernel_function, "cuKernelGetFunction", CUfunction* function,
                     CUfunction kernel) {
    out(function) = kernel;
}

TEXSCOPE_CALL(cuLinkCreate, unsigned /*count*/, CUjit_option* /*options*/, void** /*values*/,
              CUlinkState* link) {
    out(link) = links.add(std::make_shared<Link>());
}
TEXSCOPE_CALL(cuLinkDestroy, CUlinkState link) { links.remove(link); }

TEXSCOPE_CALL(cuLinkAddData, CUlinkState link, CUjitInputType /*type*/, void* data,
              std::size_t bytes, const char* /*name*/, unsigned /*count*/,
              CUjit_option* /*options*/, void** /*values*/) {
    links[link].images.emplace_back(ptx::is_wrapped_image(data)
                                        ? ptx::image_at(data)
                                        : std::string_view(static_cast<char*>(data), bytes));
}

TEXSCOPE_CALL(cuLinkAddFile, CUlinkState link, CUjitInputType /*type*/, const char* path,
              unsigned /*count*/, CUjit_option* /*options*/, void** /*values*/) {
    links[link].images.push_back(read_image(path));
}

TEXSCOPE_CALL(cuLinkComplete, CUlinkState handle, void** image, std::size_t* bytes) {
    Link& link = links[handle];
    link.result = fmt::format("{}{:<64}", linked_mark, linked_images.size());
    linked_images.push_back(link.images);
    out(image) = link.result.data();
    set_if_wanted(bytes, link.result.size() + 1);
}

}  // namespace texscope::runtime
