// libFuzzer's entry points. TEXSCOPE_FUZZ_TARGET names the parser; scripts/fuzz sets it.
#include "compile/cache.h"
#include "core/digest.h"
#include "fuzz/targets/targets.h"

namespace {

texscope::FuzzTarget target;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)

/// Puts the seeds into the corpus, which is the first argument unless that is an input to replay.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
    using namespace texscope;
    const char* const name = std::getenv("TEXSCOPE_FUZZ_TARGET");
    target = parse_name<FuzzTarget>(name != nullptr ? name : "");
    if (*argc < 2 || (*argv)[1][0] == '-' || std::filesystem::is_regular_file((*argv)[1])) return 0;
    for (const auto& inputs : {fuzz_seeds(target), fuzz_regressions(target)}) {
        for (const std::string& input : inputs)
            ensure_contents(std::filesystem::path((*argv)[1]) / sha256(input), input);
    }
    return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t room);

/// Changes to single bytes alone would mostly test the refusal of bad syntax.
extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t room,
                                               unsigned seed) {
    std::mt19937 random(seed);
    return random() % 2 == 0 ? LLVMFuzzerMutate(data, size, room)
                             : texscope::damaged({data, size}, random).copy(data, room);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    texscope::run_fuzz_target(target, {data, size});
    return 0;
}

// NOLINTEND(readability-identifier-naming)
