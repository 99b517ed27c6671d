// One program with several behaviours, chosen by its first argument.
#pragma once

#include <cstdio>
#include <map>
#include <string>

inline int run_case(int argc, char** argv, const std::map<std::string, int (*)()>& cases) {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);  // some cases die without flushing
    const auto chosen = cases.find(argc > 1 ? argv[1] : "");
    if (chosen != cases.end()) return chosen->second();
    std::fputs("the cases are:", stderr);
    for (const auto& entry : cases) std::fprintf(stderr, " %s", entry.first.c_str());
    std::fputs("\n", stderr);
    return 2;
}
