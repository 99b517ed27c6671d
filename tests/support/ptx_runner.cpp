#include "support/ptx_runner.h"

#include <fmt/format.h>

#include "compile/backend/machine_code.h"

namespace texscope::test {

std::string ptx_kernel_start(std::string_view functions) {
    return fmt::format(
        ".version 8.1\n.target sm_90\n.address_size 64\n{}\n"
        ".visible .entry k(.param .u64 k_in, .param .u64 k_out) {{\n.reg .b64 %in, %out;\n"
        "ld.param.u64 %in, [k_in];\nld.param.u64 %out, [k_out];\n",
        functions);
}

std::vector<u64> run_ptx(Device& device, const std::string& ptx, const LaunchShape& shape,
                         const std::vector<u64>& input, std::size_t output_words) {
    const auto program = std::make_shared<Program>();
    program->request = {{}, device.info().target, false};
    const std::vector<Finding> errors = build_from_ptx(ptx::read_module(ptx), *program);
    if (!errors.empty()) throw std::runtime_error(to_string(errors[0]));

    std::vector<u64> words = input;
    const std::unique_ptr<Buffer> in = device.make_buffer(words.size() * sizeof(u64));
    const std::unique_ptr<Buffer> out = device.make_buffer(output_words * sizeof(u64));
    device.write(in->address(), bytes_of(words));
    std::vector<std::string> arguments;
    for (const u64 address : {in->address(), out->address()})
        arguments.emplace_back(reinterpret_cast<const char*>(&address), sizeof address);
    const std::unique_ptr<Module> module = device.load(program);
    module->launch(shape, arguments, 60);
    device.wait();
    words.resize(output_words);
    device.read(out->address(), bytes_of(words));
    return words;
}

}  // namespace texscope::test
