#include <gtest/gtest.h>

#include "compile/backend/toolchain.h"
#include "core/text.h"
#include "platform/files.h"
#include "platform/process.h"
#include "ptx/extract.h"
#include "ptx/image.h"

namespace texscope::ptx {
namespace {

const std::string constructs_file = TEXSCOPE_SOURCE_DIR "/tests/fixtures/ptx/constructs.ptx";

std::vector<const Statement*> statements_of(const Function& function, std::string_view opcodes) {
    std::vector<const Statement*> found;
    for (const Statement& statement : function.body) {
        if (statement.is(opcodes)) found.push_back(&statement);
    }
    return found;
}

TEST(PtxReader, FindsVariablesParametersOperandsAndLines) {
    const Module module = read_module(read_text_file(constructs_file));
    EXPECT_EQ(module.variable("unused")->bytes, 24U);
    EXPECT_EQ(module.variable("pointer")->mentions, std::vector<std::string>{"counter"});
    EXPECT_TRUE(module.variable("tile")->is_extern());
    EXPECT_FALSE(module.function("vprintf")->is_defined);
    const Function& paint = *module.function("paint");
    EXPECT_EQ(paint.parameters.at(1).bytes, 16U);
    const Statement& fetch = *statements_of(paint, "tex").at(0);
    EXPECT_EQ(fetch.instruction.written_names().size(), 4U);
    EXPECT_EQ(fetch.instruction.operands[1].parts[1].parts[1].bits(), 0x3f000000U);
    const Location& line = module.locations.at(fetch.location.value());
    EXPECT_EQ(std::pair(module.files.at(line.file), line.line),
              std::pair(std::string("dir/paint me.cu"), 5));
    EXPECT_EQ(statements_of(paint, "st").back()->instruction.operands[0].parts[0].offset, -4);
    EXPECT_TRUE(statements_of(paint, "bra").at(0)->instruction.guard->is_negated);
}

TEST(PtxReader, GivesTheNamesOfInnerBlocksOneMeaning) {
    const Module module = read_module(read_text_file(constructs_file));
    const Function& paint = *module.function("paint");
    EXPECT_NE(statements_of(paint, "sust")[0]->instruction.operands[1].parts[0].text,
              statements_of(paint, "st").back()->instruction.operands[1].text);
}

TEST(PtxReader, PassesUnknownInstructionsThrough) {
    const std::string instruction = "future.op.sync::all.b128 {%r1, _}, [%rd1+16], 3;";
    const std::string text = write_module(read_module(
        ".version 99.0\n.target sm_200\n.address_size 64\n.entry k() { " + instruction + " }"));
    EXPECT_NE(text.find(instruction), std::string::npos) << text;
}

TEST(PtxReader, NamesTheLineOfWhatItCannotRead) {
    try {
        read_module(
            ".version 8.0\n.target sm_75\n.address_size 64\n.entry k() {\n add.s32 %r1, {;\n}");
        FAIL();
    } catch (const PtxError& error) {
        EXPECT_TRUE(contains(error.what(), "line 5")) << error.what();
    }
}

TEST(PtxExtract, KeepsWhatAKernelReachesAndNoMore) {
    const Module part = extract(read_module(read_text_file(constructs_file)), {"paint"});
    for (const char* name : {"weights", "pointer", "counter"})
        EXPECT_NE(part.variable(name), nullptr) << name;
    EXPECT_NE(part.function("twice"), nullptr);
    EXPECT_EQ(part.variable("unused"), nullptr);
    EXPECT_EQ(part.function("other"), nullptr);
}

class PtxWithToolkit : public testing::Test {
  protected:
    void SetUp() override {
        if (!find_nvcc()) GTEST_SKIP() << "there is no CUDA Toolkit";
    }
    std::string built(const std::string& ptx, std::vector<std::string> flags) const {
        write_file_atomically(folder_.path() / "in.ptx", {ptx}, Durability::quick);
        flags.insert(flags.begin(), {*find_nvcc(), folder_.path() / "in.ptx", "-w", "-arch=sm_80",
                                     "-o", folder_.path() / "out"});
        const ProgramResult result = run_program(flags, std::chrono::seconds(120));
        EXPECT_TRUE(result.succeeded) << result.errors;
        return read_file(folder_.path() / "out", 1 << 24);
    }

  private:
    TemporaryFolder folder_{std::filesystem::temp_directory_path()};
};

TEST_F(PtxWithToolkit, WhatIsWrittenAssemblesToTheSameCode) {
    // The writer leaves line information out.
    const std::string whole = read_text_file(constructs_file);
    std::string original;
    for (const std::string_view line : split(whole, '\n')) {
        if (!contains(line, ".loc ") && !contains(line, ".file "))
            original.append(line).append("\n");
    }
    EXPECT_TRUE(built(write_module(read_module(original)), {"-cubin"}) ==
                built(original, {"-cubin"}));
}

TEST_F(PtxWithToolkit, PtxIsFoundUnderEveryCompression) {
    using Compression = PackedPtx::Compression;
    const std::string original = read_text_file(constructs_file);
    std::vector<std::pair<const char*, Compression>> cases{
        {"-Xfatbin=-compress=false", Compression::none},
        {"-Xfatbin=-compress-all", Compression::lz4}};
    if (contains(run_program({*find_nvcc(), "--help"}, std::chrono::seconds(60)).output,
                 "--compress-mode")) {
        cases.back().first = "-Xfatbin=-compress-mode=speed";
        cases.emplace_back("-Xfatbin=-compress-mode=size", Compression::zstd);
    }
    for (const auto& [flag, compression] : cases) {
        const std::string image = built(original, {"-fatbin", flag});
        ASSERT_EQ(image_at(image.data()).size(), image.size());
        const std::vector<PackedPtx> found = find_ptx(image);
        ASSERT_EQ(found.size(), 1U) << flag;
        EXPECT_EQ(std::pair(found[0].architecture, found[0].compression),
                  std::pair(80, compression));
        EXPECT_EQ(write_module(read_module(found[0].unpack())),
                  write_module(read_module(original)));
        EXPECT_THROW(find_ptx(std::string_view(image).substr(0, image.size() - 1)), PtxError);
    }
    EXPECT_TRUE(find_ptx(built(original, {"-cubin"})).empty());
}

}  // namespace
}  // namespace texscope::ptx
