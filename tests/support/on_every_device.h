// One test body for the CPU and for a GPU with each transport. Without a GPU those two are skipped.
#pragma once

#include <gtest/gtest.h>

#include <cstring>

#include "pipeline/pipeline.h"
#include "platform/files.h"

namespace texscope::test {

class OnEveryDevice : public testing::TestWithParam<Transport> {
  protected:
    void SetUp() override;
    bool on_cpu() const { return GetParam() == Transport::host; }

    /// Defaults on this test's device, changed by `json`.
    Settings settings(std::string_view json = "{}") const;
    /// Writes a file into the test's folder and returns its path.
    std::string write(const std::string& name, std::string_view contents) const;
    /// Configures the pipeline and compiles its kernel, which must then be able to run.
    void load(const Settings& chosen);
    /// A kernel file of the test's own.
    void load_source(std::string_view source, std::string_view json = "{}");
    /// A kernel with the usual parameters and x and y, whose body starts on line 5.
    void load_body(std::string_view body, std::string_view json = "{}", bool bounds_check = true);

    /// Findings other than the notes on what was guessed.
    std::vector<Finding> verdicts() const;
    std::string verdict_text() const;
    Image output() const { return pipeline->texture(output_key).download(); }

    template <class T>
    std::vector<T> output_as() const {
        const Image image = output();
        std::vector<T> values(image.bytes().size() / sizeof(T));
        std::memcpy(values.data(), image.bytes().data(), image.bytes().size());
        return values;
    }

    Log log;
    TemporaryFolder folder{std::filesystem::temp_directory_path()};
    std::unique_ptr<GlContext> context;
    std::unique_ptr<Pipeline> pipeline;
};

/// Every bit pattern is as likely as any other, NaNs included.
Image random_image(const Shape& shape, unsigned seed);

std::string device_label(const testing::TestParamInfo<Transport>& info);

}  // namespace texscope::test

#define TEXSCOPE_ON_EVERY_DEVICE(Suite)                                                   \
    class Suite : public OnEveryDevice {};                                                \
    INSTANTIATE_TEST_SUITE_P(                                                             \
        , Suite, testing::Values(Transport::host, Transport::staged, Transport::interop), \
        device_label)
