#include "pipeline/engine/background_compiler.h"

#include <mutex>
#include <thread>

#include "compile/builtins.h"
#include "core/error.h"
#include "platform/files.h"

namespace texscope {

namespace {

/// The editor shows the source even if no compiler can be run.
Compilation failed_compilation(const CompileRequest& request, const std::string& why) {
    Compilation compilation{request};
    compilation.failure = why;
    compilation.watched_files[request.kernel.source] = file_stamp(request.kernel.source);
    compilation.findings.emplace_back(Rule::compile_error, why, "press F5 to try again",
                                      SourceLine{kernel_file_name(request.kernel), 0});
    try {
        compilation.source_text = kernel_text(request.kernel);
    } catch (const FileError& error) {
        compilation.findings.back().message = error.what();
    }
    return compilation;
}

}  // namespace

struct BackgroundCompiler::Job {
    CompileRequest request;
    std::mutex mutex;
    CompileProgress progress{std::chrono::steady_clock::now(), {}};
    std::optional<Compilation> result;
    std::jthread thread;

    bool is_done() {
        const std::lock_guard lock(mutex);
        return result.has_value();
    }
};

BackgroundCompiler::BackgroundCompiler(std::function<void()> on_news)
    : on_news_(std::move(on_news)) {}

BackgroundCompiler::~BackgroundCompiler() = default;

void BackgroundCompiler::start(const CompileRequest& request) {
    std::erase_if(cancelled_, [](const std::unique_ptr<Job>& job) { return job->is_done(); });
    job_ = std::make_unique<Job>();
    job_->request = request;
    job_->thread = std::jthread([this, &job = *job_](std::stop_token stop) {
        const auto publish = [&](auto& field, auto value) {
            {
                const std::lock_guard lock(job.mutex);
                field = std::move(value);
            }
            on_news_();
        };
        try {
            publish(job.result,
                    compile_kernel(job.request, {std::move(stop), [&](const std::string& stage) {
                                                     publish(job.progress.stage, stage);
                                                 }}));
        } catch (const std::exception& error) {
            publish(job.result, failed_compilation(job.request, error.what()));
        }
    });
}

std::optional<Compilation> BackgroundCompiler::take() {
    if (!job_ || !job_->is_done()) return std::nullopt;
    const std::unique_ptr<Job> done = std::move(job_);
    done->thread.join();
    return std::move(done->result);
}

std::optional<CompileProgress> BackgroundCompiler::progress() const {
    if (!job_) return std::nullopt;
    const std::lock_guard lock(job_->mutex);
    return job_->progress;
}

const CompileRequest& BackgroundCompiler::request() const { return job_->request; }

Compilation BackgroundCompiler::cancel() {
    job_->thread.request_stop();
    Compilation compilation = failed_compilation(job_->request, "the compile was cancelled");
    compilation.findings[0].severity = Severity::warning;
    cancelled_.push_back(std::move(job_));
    return compilation;
}

bool files_changed_since(const Compilation& compilation) {
    return std::any_of(compilation.watched_files.begin(), compilation.watched_files.end(),
                       [](const auto& watched) {
                           const u64 stamp = file_stamp(watched.first);
                           return stamp != 0 && stamp != watched.second;
                       });
}

}  // namespace texscope
