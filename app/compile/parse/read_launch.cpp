#include "compile/parse/read_signature.h"

namespace texscope {
namespace {

/// The arguments of `name(...)`, `name{...}`, `name = dim3(...)` or `name = ...`, last before
/// `end`.
std::optional<Tokens> initializer_of(std::string_view name, Tokens tokens, std::size_t end) {
    for (std::size_t i = end; i-- > 1;) {
        if (tokens[i] != name || !is_one_of(tokens[i - 1].text, "dim3 int unsigned const ,"))
            continue;
        const std::size_t open = text_at(tokens, i + 1) != "="
                                     ? i + 1
                                     : (text_at(tokens, i + 2) == "dim3" ? i + 3 : i + 2);
        if (is_one_of(text_at(tokens, open), "( {")) return inside_group(tokens, open);
        if (text_at(tokens, i + 1) == "=")
            return tokens.subspan(open).first(find_outside_groups(tokens.subspan(open), ";"));
    }
    return std::nullopt;
}

std::optional<Size> block_from(Tokens argument, Tokens function, const TypeResolver& types) {
    if (text_at(argument, 0) == "dim3") {
        argument = inside_group(argument, 1);
    } else if (argument.size() == 1) {
        argument = initializer_of(argument[0].text, function, argument.data() - function.data())
                       .value_or(argument);
    }
    std::vector<int> sides;
    for (const Tokens side : split_at_commas(argument, false)) {
        const double length = types.evaluate(side).value_or(0);
        if (!(length >= 1 && length <= 1024) || (sides.size() == 2 && length != 1))
            return std::nullopt;
        sides.push_back(static_cast<int>(length));
    }
    if (sides.empty()) return std::nullopt;
    return Size{sides[0], sides.size() > 1 ? sides[1] : 1};
}

}  // namespace

std::optional<Size> read_launched_block(const std::vector<Declaration>& declarations,
                                        const Declaration& kernel, const TypeResolver& types) {
    for (const Declaration& host : declarations) {
        const Tokens body = host.body;
        for (std::size_t i = 0; i < body.size(); ++i) {
            if (body[i] != kernel.name()) continue;
            const std::size_t open = text_at(body, i + 1) == "<" ? skip_group(body, i + 1) : i + 1;
            if (text_at(body, open) != "<<" || text_at(body, open + 1) != "<") continue;
            const Tokens rest = body.subspan(open + 2);
            const std::vector<Tokens> launch =
                split_at_commas(rest.first(find_outside_groups(rest, ">")), false);
            if (const auto block =
                    launch.size() > 1 ? block_from(launch[1], body, types) : std::nullopt)
                return block;
        }
    }
    return std::nullopt;
}

HostSampler read_host_sampler(Tokens tokens) {
    HostSampler sampler;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        const std::string_view word = tokens[i].text;
        if (!tokens[i].is_word()) continue;
        if (is_one_of(word, "cudaFilterModeLinear CU_TR_FILTER_MODE_LINEAR")) sampler.linear = true;
        if (word == "CU_TRSF_NORMALIZED_COORDINATES" ||
            (word == "normalizedCoords" && text_at(tokens, i + 1) == "=" &&
             !is_one_of(text_at(tokens, i + 2), "0 false")))
            sampler.normalized = true;
        if (is_one_of(word, "cudaAddressModeWrap CU_TR_ADDRESS_MODE_WRAP"))
            sampler.address = Address::wrap;
        if (is_one_of(word, "cudaAddressModeMirror CU_TR_ADDRESS_MODE_MIRROR"))
            sampler.address = Address::mirror;
        if (is_one_of(word, "cudaAddressModeBorder CU_TR_ADDRESS_MODE_BORDER"))
            sampler.address = Address::border;
    }
    return sampler;
}

}  // namespace texscope
