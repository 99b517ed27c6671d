// texscope-worker, the only program of texscope's that holds LLVM: Mesa loads another release of it
// into any process that uses software GL.
//
//     texscope-worker -o OBJECT PTX     translates; on failure prints a subject, a tab and the
//     reason texscope-worker --serve           runs launches texscope-worker --probe-sandbox
//     succeeds if Linux allows the sandbox
#include <fmt/format.h>
#include <unistd.h>

#include "core/limits.h"
#include "device/cpu/protocol.h"
#include "device/cpu/sandbox/sandbox.h"
#include "device/cpu/translate/translate.h"
#include "device/cpu/worker/serve.h"
#include "instrument/checked_kernel.h"
#include "platform/files.h"

namespace texscope::cpu {
namespace {

int translate_file(const char* object_path, const char* ptx_path) {
    const std::string text = read_file(ptx_path, limits::cache_bytes);
    const std::unique_ptr<FILE, int (*)(FILE*)> output(std::fopen(object_path, "wb"), std::fclose);
    if (!output) throw FileError(fmt::format("cannot write {}: {}", object_path, errno_text()));
    try {
        const std::string object =
            translate_module(instrument::with_explicit_fma(ptx::read_module(text)));
        if (std::fwrite(object.data(), 1, object.size(), output.get()) != object.size() ||
            std::fflush(output.get()) != 0)
            throw FileError(fmt::format("cannot write {}: {}", object_path, errno_text()));
        return 0;
    } catch (const Unsupported& error) {
        fmt::print("{}\t{}", error.subject, error.what());
    } catch (const ptx::PtxError& error) {
        fmt::print("\t{}", error.what());
    }
    return 1;
}

int run_worker(std::span<char*> words) {
    if (words.size() == 2 && words[1] == sandbox_probe_flag) return enter_sandbox() ? 0 : 1;
    start_llvm();
    if (words.size() == 2 && words[1] == serve_flag) serve();
    if (words.size() == 4 && words[1] == std::string_view("-o"))
        return translate_file(words[2], words[3]);
    throw UsageError("this program is a part of texscope, which starts it by itself");
}

}  // namespace
}  // namespace texscope::cpu

int main(int argc, char** argv) {
    int status = 2;
    try {
        status = texscope::cpu::run_worker({argv, static_cast<std::size_t>(argc)});
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
    }
    // Destroying LLVM's statics takes longer than a small kernel's translation.
    std::fflush(stdout);
    _exit(status);
}
