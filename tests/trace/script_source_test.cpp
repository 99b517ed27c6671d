#include "trace/recording/script_source.h"

#include <gtest/gtest.h>

namespace texscope::trace {
namespace {

constexpr std::string_view ptx_of_a_string =
    ".visible .entry blur(\n)\n{\n\t.local .b8 depot[4];\n\t.loc 1 8 0\n"
    "\t.loc 2 70 1, function_name $L0, inlined_at 1 9 5\n}\n.file 1 \"gone.cu\"\n.file 2 \"a.h\"\n";

std::optional<std::string> placed_in(const std::string& script) {
    return with_script_lines(ptx_of_a_string, "blur", "blur", {{"/home/me/run.py", script}});
}

TEST(ScriptSource, KeepsOnlyTheStringsWithDeviceCodeOnTheirLines) {
    EXPECT_EQ(device_code_of_script("key = 'it\\'s \"\"\"'  # '''\n\"\"\"A secret.\"\"\"\n"
                                    "code = r'''__global__ void k() {\n}''' + tail\nrun()\n"),
              "\n\n__global__ void k() {\n}\n\n");
    EXPECT_EQ(device_code_of_script("code = '''__global__ never closed\n"), "\n");
}

TEST(ScriptSource, GivesAKernelTheLinesOfItsString) {
    EXPECT_EQ(file_of_kernel(ptx_of_a_string, "blur"), "gone.cu");
    EXPECT_EQ(file_of_kernel(ptx_of_a_string, "blu"), "");
    EXPECT_EQ(
        placed_in("import cupy\ncode = r'''__global__ void blur();\n__global__ void blur() {\n"
                  "printf(\"\\n\");\n}'''"),
        ".visible .entry blur(\n)\n{\n\t.local .b8 depot[4];\n\t.loc 1 3 0\n"
        "\t.loc 2 70 1, function_name $L0, inlined_at 1 4 5\n}\n"
        ".file 1 \"/home/me/run.py\"\n.file 2 \"a.h\"\n");
}

TEST(ScriptSource, LeavesLinesAloneThatItCannotBeSureOf) {
    const std::string once = "a = '''__global__ void blur() {\n}'''\n";
    EXPECT_TRUE(placed_in(once));
    EXPECT_FALSE(placed_in(once + once));
    EXPECT_FALSE(placed_in("a = '''__global__ void blur() {}'''\n\n"))
        << "a line beyond the string";
    EXPECT_FALSE(placed_in("a = '''__global__ void blur() {\\n\n}'''"));
    EXPECT_FALSE(placed_in("a = '''__global__ void blur() { \\\n\n}'''"));
    EXPECT_FALSE(placed_in("a = '''__global__ void box_blur() {\n blur(); }'''"));
}

}  // namespace
}  // namespace texscope::trace
