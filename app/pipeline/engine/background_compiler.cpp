#include "pipeline/engine/background_compiler.h"

#include "compile/builtins.h"
#include "platform/files.h"

namespace texscope {

void BackgroundCompiler::start(const CompileRequest& request) {
    thread_ = std::jthread([this, request] {
        Compilation compilation{request};
        try {
            // The editor shows it even if no compiler can be run.
            compilation.source_text = kernel_text(request.kernel);
            compilation = compile_kernel(request);
        } catch (const std::exception& error) {
            compilation.findings.emplace_back(Rule::compile_error, error.what(),
                                              "press F5 to try again",
                                              SourceLine{kernel_file_name(request.kernel), 0});
            compilation.watched_files[request.kernel.source] = file_stamp(request.kernel.source);
        }
        {
            const std::lock_guard lock(mutex_);
            result_ = std::move(compilation);
        }
        on_done_();
    });
}

std::optional<Compilation> BackgroundCompiler::take() {
    std::optional<Compilation> result;
    {
        const std::lock_guard lock(mutex_);
        result.swap(result_);
    }
    if (result) thread_.join();
    return result;
}

bool files_changed_since(const Compilation& compilation) {
    return std::any_of(compilation.watched_files.begin(), compilation.watched_files.end(),
                       [](const auto& watched) {
                           const u64 stamp = file_stamp(watched.first);
                           return stamp != 0 && stamp != watched.second;
                       });
}

}  // namespace texscope
