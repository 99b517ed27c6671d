#include <fmt/format.h>
#include <gtest/gtest.h>

#include "compile/parse/annotation.h"
#include "core/finding.h"
#include "platform/files.h"

namespace texscope {
namespace {

TEST(Rules, AreInOrderAndInTheManual) {
    const std::string manual = read_text_file(TEXSCOPE_SOURCE_DIR "/docs/findings.md");
    for (const RuleInfo& info : all_rules()) {
        EXPECT_EQ(&rule_info(info.rule), &info);
        const std::string row =
            fmt::format("| `{}` | {} | {} |", info.id, name_of(info.severity), info.fires_when);
        EXPECT_NE(manual.find(row), std::string::npos) << row;
    }
}

TEST(Rules, AFindingsTextCannotDriveATerminal) {
    EXPECT_EQ(to_string(Finding(Rule::compile_error, "\x1b[2J%s{}", "", {"a.cu", 3})),
              "a.cu:3: error: \\x1b[2J%s{} [compile-error]");
}

TEST(Annotations, GiveRangeDefaultAndDescription) {
    for (const char* line :
         {"float a,  // -1..4 = 1.5  Gain", "float a) { /* Gain [-1, 4], default 1.5f */",
          "float a, ///< range: -1 to 4 default: 1.5 Gain"}) {
        const Annotation annotation = parse_annotation(line, 1, false);
        ASSERT_TRUE(annotation.range) << line;
        EXPECT_EQ(annotation.range->low, -1) << line;
        EXPECT_EQ(annotation.range->high, 4) << line;
        EXPECT_EQ(annotation.preset, std::vector{1.5}) << line;
        EXPECT_EQ(annotation.description, "Gain") << line;
    }
    EXPECT_TRUE(parse_annotation("int r,  // size = 2 * r + 1", 1, true).preset.empty());
}

}  // namespace
}  // namespace texscope
