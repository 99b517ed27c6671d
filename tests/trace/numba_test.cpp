#include <gtest/gtest.h>

#include "trace/capture/symbol.h"
#include "trace/recording/kernel_source.h"

namespace texscope::trace {
namespace {

const std::string numba_symbol = "_ZN8__main__4gainB2v1B4cw51E5ArrayIfLi2E1C7mutable7alignedEx";

TEST(NumbaKernels, AnArrayBecomesItsPointerAndItsShape) {
    const auto definition =
        find_python_definition("\n@cuda.jit\ndef gain(image,\n    by=2):\n", numba_symbol);
    ASSERT_TRUE(definition);
    EXPECT_EQ(demangle_kernel(numba_symbol).name, "gain");
    EXPECT_EQ(definition->line, 3);
    ASSERT_EQ(definition->parameters.size(), 10U);
    EXPECT_EQ(definition->parameters[4].declared_type + definition->parameters[4].name,
              "float*image");
    EXPECT_EQ(definition->parameters[6].name, "image.shape[1]");
    EXPECT_EQ(definition->parameters[9].name, "by");
}

TEST(NumbaKernels, OtherTypesAreNotGuessedAt) {
    EXPECT_TRUE(
        demangle_kernel("_ZN8__main__4gainB2v1B4cw51E8UniTupleIxLi2EE").parameter_types.empty());
    EXPECT_EQ(demangle_kernel("_Z4gainPfi").parameter_types.size(), 2U);
}

}  // namespace
}  // namespace texscope::trace
