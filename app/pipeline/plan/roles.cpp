#include "pipeline/plan/roles.h"

#include <cctype>

namespace texscope {
namespace {

using Kind = Parameter::Kind;

constexpr std::string_view input_words =
    "in input src source id idata isurf prev previous old read from";
constexpr std::string_view output_words =
    "out output dst dest destination od odata osurf result next new write to target";
constexpr std::string_view table_words =
    "filter kernel weights taps coeffs coefficients lut table palette";
constexpr std::string_view picture_words =
    "image img im tex texture surf surface frame screen buffer buf data pixel num n c d g m p";

/// `d_srcImageW` gives d, src, image, w.
std::vector<std::string> words_of(std::string_view name) {
    std::vector<std::string> words(1);
    const auto upper = [&](std::size_t i) {
        return i < name.size() && std::isupper(static_cast<unsigned char>(name[i])) != 0;
    };
    const auto letter = [&](std::size_t i) {
        return i < name.size() && std::isalpha(static_cast<unsigned char>(name[i])) != 0;
    };
    for (std::size_t i = 0; i < name.size(); ++i) {
        const bool starts_word = upper(i) && (!upper(i - 1) || (letter(i + 1) && !upper(i + 1)));
        if (!letter(i) || starts_word) words.emplace_back();
        if (letter(i)) words.back() += lower_case(name.substr(i, 1));
    }
    std::erase(words, "");
    return words;
}

/// Whether a word of the name is in `list`, alone or run together with a word such as `data`.
bool named_like(const Parameter& parameter, std::string_view list) {
    const std::vector<std::string> words = words_of(parameter.name);
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (is_one_of(words[i], list) || (i > 0 && is_one_of(words[i - 1] + words[i], list)))
            return true;
        for (const std::string_view start : split(list, ' ')) {
            if (words[i].starts_with(start) &&
                (is_one_of(start, "input output source result") ||
                 is_one_of(words[i].substr(start.size()),
                           "image img tex surf surface data buf buffer ptr")))
                return true;
        }
    }
    return false;
}

/// The name without the words that say which picture it is about: `srcImageW` and `imgw` give `w`.
std::string core_of(const Parameter& parameter) {
    std::string core;
    const std::vector<std::string> words = words_of(parameter.own_name());
    for (const std::string& word : words) {
        const bool qualifies = is_one_of(word, picture_words) || is_one_of(word, input_words) ||
                               is_one_of(word, output_words);
        if (!qualifies || words.size() == 1 || (word == "n" && &word == &words.back()))
            core += word;
    }
    for (const std::string_view prefix :
         {"image", "img", "tex", "src", "dst", "out", "num", "in"}) {
        if (core.starts_with(prefix) &&
            is_one_of(core.substr(prefix.size()), "w h width height cols rows pitch stride pixels"))
            return core.substr(prefix.size());
    }
    return core;
}

Role guess_number(const Parameter& parameter, const Usage& usage, bool has_depth) {
    // A constant with a value of its own is meant to keep it.
    if (parameter.count != 1 || parameter.is_bool || parameter.has_initializer) return Role::value;
    const std::string core = core_of(parameter);
    const bool whole = parameter.element->numeric != Numeric::floating;
    if (parameter.element->channels > 1) {
        if (is_one_of(core, "mouse imouse mousepos cursor")) return Role::mouse;
        return is_one_of(core, "size dim dims resolution iresolution res extent") ? Role::size
                                                                                  : Role::value;
    }
    if (is_one_of(core, "time itime seconds")) return Role::time;
    if (core == "mousex" || core == "mousey")
        return core == "mousex" ? Role::mouse_x : Role::mouse_y;
    const std::string name = lower_case(parameter.own_name());
    if (is_one_of(name, "frame iframe frameindex frame_index frameno framenumber frame_number"))
        return Role::frame;
    if (!whole) return Role::value;

    const bool of_input = named_like(parameter, input_words) || name.starts_with("src");
    if (is_one_of(core, "width w cols columns ncols nx sizex dimx resx xsize xres maxx"))
        return of_input ? Role::input_width : Role::width;
    if (is_one_of(core, "height h rows nrows ny sizey dimy resy ysize yres maxy"))
        return of_input ? Role::input_height : Role::height;
    if (has_depth && is_one_of(core, "depth d slices layers nz sizez dimz resz zsize zres maxz"))
        return of_input ? Role::input_depth : Role::depth;
    if (is_one_of(core, "n count size length len pixels npixels elements total totalpixels numel"))
        return Role::count;
    if (is_one_of(core, "channels nchannels")) return Role::channels;
    const bool is_step =
        core.ends_with("widthstep") ||
        (core == "step" && (name != "step" || usage.counts_bytes));  // OpenCV's word
    const bool is_pitch = core.find("pitch") != std::string::npos ||
                          is_one_of(core, "stride rowstride stridebytes") || is_step;
    if (!is_pitch || named_like(parameter, "shared smem tile block")) return Role::value;
    const bool in_bytes = name.find("byte") != std::string::npos || usage.counts_bytes;
    if (of_input) return in_bytes ? Role::input_pitch_bytes : Role::input_pitch_elements;
    return in_bytes ? Role::pitch_bytes : Role::pitch_elements;
}

/// What name and use say about a surface or pointer, before the other parameters are considered.
std::optional<Role> evident_direction(const Parameter& parameter, const Usage& usage) {
    const bool is_pointer = parameter.kind == Kind::pointer;
    if (is_pointer && parameter.element && named_like(parameter, table_words) &&
        !named_like(parameter, output_words) && !usage.assigned_pointers.contains(parameter.name))
        return Role::table;
    if (parameter.kind == Kind::texture || (is_pointer && parameter.is_const)) return Role::input;
    const bool written = usage.assigned_pointers.contains(std::string(parameter.own_name())) ||
                         usage.written_handles.contains(parameter.name);
    if (named_like(parameter, output_words)) return Role::output;
    if (named_like(parameter, input_words)) return Role::input;
    if (written) return Role::output;
    return std::nullopt;
}

}  // namespace

std::vector<Role> roles_for(const Parameter& parameter) {
    if (parameter.kind == Kind::unsupported) return {};
    if (parameter.kind != Kind::value)
        return {Role::input, Role::output, Role::inout, Role::scratch};
    if (parameter.count != 1 || parameter.is_bool) return {Role::value};
    if (parameter.element->channels > 1) return {Role::value, Role::size, Role::mouse};
    return {Role::value,
            Role::width,
            Role::height,
            Role::depth,
            Role::input_width,
            Role::input_height,
            Role::input_depth,
            Role::count,
            Role::channels,
            Role::pitch_bytes,
            Role::pitch_elements,
            Role::input_pitch_bytes,
            Role::input_pitch_elements,
            Role::frame,
            Role::time,
            Role::mouse_x,
            Role::mouse_y};
}

std::vector<Role> guess_roles(const Signature& signature,
                              const std::vector<std::optional<Role>>& chosen, bool has_depth) {
    const std::vector<Parameter>& parameters = signature.parameters;
    std::vector<std::optional<Role>> roles = chosen;
    std::vector<std::size_t> undecided;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        if (roles[i]) continue;
        if (parameters[i].kind == Kind::unsupported) {
            roles[i] = Role::none;
        } else if (parameters[i].kind == Kind::value) {
            roles[i] = guess_number(parameters[i], signature.usage, has_depth);
        } else if (roles[i] = evident_direction(parameters[i], signature.usage); !roles[i]) {
            undecided.push_back(i);
        }
    }
    const auto anyone_is = [&](Role role) {
        return std::count(roles.begin(), roles.end(), role) > 0;
    };
    // An undecided parameter becomes the input if none is yet, and another can be the output.
    for (const std::size_t i : undecided) {
        const bool other_output =
            anyone_is(Role::output) || anyone_is(Role::inout) || i != undecided.back();
        roles[i] = !anyone_is(Role::input) && other_output ? Role::input : Role::output;
    }
    // Whatever it is called, the last one that can be written is the output if nothing else is.
    for (std::size_t i = parameters.size();
         i-- > 0 && !anyone_is(Role::output) && !anyone_is(Role::inout);) {
        const bool can_write = parameters[i].kind == Kind::surface ||
                               (parameters[i].kind == Kind::pointer && !parameters[i].is_const);
        if (can_write && !chosen[i] && roles[i] == Role::input &&
            std::count(roles.begin(), roles.end(), Role::input) > 1)
            roles[i] = Role::output;
    }
    // Further outputs go to scratch textures: the one that is named like an output keeps its place.
    std::optional<std::size_t> output;
    const auto rank = [&](std::size_t i) {
        return int{chosen[i].has_value()} * 2 + int{named_like(parameters[i], output_words)};
    };
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        const bool writable = parameters[i].kind != Kind::texture &&
                              !(chosen[i] && named_like(parameters[i], input_words));
        if ((roles[i] == Role::output || roles[i] == Role::inout) && writable &&
            (!output || rank(i) > rank(*output)))
            output = i;
    }
    std::vector<Role> result;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        result.push_back(roles[i] == Role::output && !chosen[i] && i != output ? Role::scratch
                                                                               : *roles[i]);
    }
    return result;
}

}  // namespace texscope
