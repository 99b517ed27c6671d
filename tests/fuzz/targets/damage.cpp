#include "fuzz/targets/targets.h"

namespace texscope {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view edge_numbers[] = {"0",
                                             "1",
                                             "2",
                                             "3",
                                             "5",
                                             "-1",
                                             "255",
                                             "32768",
                                             "65536",
                                             "2147483647",
                                             "2147483648",
                                             "4294967295",
                                             "4294967296",
                                             "9223372036854775807",
                                             "18446744073709551615",
                                             "1e300",
                                             "0.5"};

std::string with_other_number(std::string input, std::size_t at, std::string_view number) {
    const std::size_t start = std::min(input.find_first_of(digits, at), input.size());
    return input.replace(start, input.find_first_not_of(digits, start) - start, number);
}

}  // namespace

std::string damaged(std::string input, std::mt19937& random) {
    if (input.empty()) return input;
    const std::size_t at = random() % input.size();
    const std::size_t elsewhere = random() % input.size();
    const std::size_t length = 1 + random() % 12;
    const std::size_t line = input.rfind('\n', at) + 1;
    const std::string whole_line =
        input.substr(line, std::min(input.find('\n', line), input.size()) + 1 - line);
    switch (random() % 9) {
        case 0: return input.substr(0, at);
        case 1: return input.erase(at, length);
        case 2: return input.insert(at, input.substr(elsewhere, length));
        case 3: return input.replace(at, 1, 1, static_cast<char>(random()));
        case 4: return input.erase(line, whole_line.size());
        case 5: return input.insert(input.rfind('\n', elsewhere) + 1, whole_line);
        default:
            return with_other_number(input, at, edge_numbers[random() % std::size(edge_numbers)]);
    }
}

}  // namespace texscope
