#include "trace/capture/describe.h"

#include <fmt/format.h>

#include <cstring>

#include "core/sampler/sampler_rules.h"
#include "trace/capture/gl_formats.h"
#include "trace/capture/symbol.h"

namespace texscope::trace {
namespace {

constexpr std::size_t most_names = 3;

std::string dimensions_text(Dim3 sides) {
    return sides.y > 1 || sides.z > 1 ? to_string(sides) : std::to_string(sides.x);
}

std::string array_summary(const ArrayInfo& array) {
    std::string text = fmt::format("{} {}", to_string(array.size),
                                   array.texel ? texel_name(*array.texel) : array.format);
    if (array.cubemap) text += ", cube";
    if (array.layered) text += ", layered";
    if (array.levels > 1) text += ", " + count_of(array.levels, "level");
    return text;
}

std::string gl_summary(const GlObject& gl) {
    if (!gl.exists.value_or(false)) return gl.exists ? "not in GL" : "";
    return gl_storage_text(gl);
}

}  // namespace

std::string texel_name(TexelLayout texel) {
    constexpr std::string_view suffixes[] = {"", "_snorm", "_srgb", "f", "ui", "i"};
    return fmt::format("{}{}{}", std::string_view("rgba").substr(0, texel.channels),
                       8 * texel.channel_bytes, suffixes[static_cast<int>(texel.numeric)]);
}

std::string gl_object_name(const GlObject& gl) {
    if (gl.is_buffer()) return fmt::format("GL buffer {}", gl.name);
    const bool renderbuffer = gl_target_name(gl.target) == "GL_RENDERBUFFER";
    return fmt::format("GL {} {}", renderbuffer ? "renderbuffer" : "texture", gl.name);
}

std::string gl_storage_text(const GlObject& gl) {
    if (gl.is_buffer()) return count_of(gl.size.width, "byte");
    return fmt::format("{} {}", to_string(gl.size), gl_format_name(gl.format));
}

std::string resource_name(const Capture& capture, ResourceIndex resource) {
    return capture.resources[resource].name;
}

std::string resource_summary(const Capture& capture, ResourceIndex resource) {
    const RecordedResource& it = capture.resources[resource];
    const std::optional<ResourceIndex> source = it.parent ? it.parent : it.imported_from;
    const std::string origin = source ? ", from " + resource_name(capture, *source) : "";
    if (it.kind == ResourceKind::semaphore) return it.imported.exporter ? "from Vulkan" : "";
    if (it.kind == ResourceKind::imported_memory)
        return count_of(it.imported.bytes, "byte") + (it.imported.exporter ? ", from Vulkan" : "");
    if (it.kind == ResourceKind::array) return array_summary(it.array) + origin;
    if (it.kind == ResourceKind::registration) return gl_summary(it.registration.gl);
    if (it.kind == ResourceKind::memory) {
        return count_of(it.memory.bytes, "byte") +
               (it.memory.pitch > 0 ? fmt::format(", pitch {}", it.memory.pitch) : "") + origin;
    }
    std::string text = "on " + (it.view.target ? resource_name(capture, *it.view.target)
                                               : "memory that was not seen");
    if (it.view.level > 0) text += fmt::format(" level {}", it.view.level);
    if (it.kind == ResourceKind::surface) return text;
    const Sampler& sampler = it.view.sampler;
    const bool repeats = sampler.address_x == Address::wrap || sampler.address_x == Address::mirror;
    return fmt::format("{}, {}, {}{}", text, name_of(sampler.filter), name_of(sampler.address_x),
                       sampler.normalized ? ", normalized" : (repeats ? " (clamps)" : ""));
}

const std::string& call_title(const Capture& capture, CallIndex call) {
    const Call& titled = capture.calls[call];
    return titled.launches_kernel() ? capture.kernels[titled.launch->kernel].name : titled.name;
}

std::string call_summary(const Capture& capture, CallIndex call) {
    const Call& it = capture.calls[call];
    if (it.result != 0)
        return it.details().error.empty() ? fmt::format("error {}", it.result) : it.details().error;
    if (!it.details().gl_error.empty()) return it.details().gl_error;
    if (it.launches_kernel()) {
        return fmt::format("<<<{}, {}>>>", dimensions_text(it.launch->shape.grid),
                           dimensions_text(it.launch->shape.block));
    }
    if (it.copy) {
        const auto name = [&](const CopyEnd& end) {
            if (end.resource) return resource_name(capture, *end.resource);
            const bool is_variable =
                contains(it.name, &end == &it.copy->to ? "ToSymbol" : "FromSymbol");
            return std::string(is_variable ? "variable" : "host");
        };
        if (it.operation == Operation::fill) return name(it.copy->to);
        return fmt::format("{} → {}", name(it.copy->from), name(it.copy->to));
    }
    if (it.resources.empty()) return {};
    if (const ResourceIndex first = it.resources[0]; capture.resources[first].created == call)
        return fmt::format("{}: {}", resource_name(capture, first),
                           resource_summary(capture, first));
    std::vector<std::string> names;
    for (std::size_t i = 0; i < std::min(it.resources.size(), most_names); ++i)
        names.push_back(resource_name(capture, it.resources[i]));
    if (it.resources.size() > most_names) names.emplace_back("…");
    return fmt::format("{}", fmt::join(names, ", "));
}

std::string line_text(const SourceLine& line) {
    return fmt::format("{}:{}", std::filesystem::path(line.file).filename().string(), line.line);
}

std::string place_text(const Capture& capture, CallIndex call) {
    if (!capture.calls[call].place) return {};
    const Place& place = capture.places[*capture.calls[call].place];
    return place.line.line == 0 ? place.module : line_text(place.line);
}

std::string ending_text(const Capture& capture) {
    if (!capture.ending) return "no end recorded";
    const int signal = capture.ending->signal;
    return signal == 0 ? fmt::format("exit status {}", capture.ending->status)
                       : fmt::format("signal {} ({})", signal, strsignal(signal));
}

std::string short_kernel_name(const Kernel& kernel) {
    constexpr std::size_t longest_kernel_name = 48;
    const std::string_view name =
        kernel.name.size() > longest_kernel_name ? bare_name(kernel.name) : kernel.name;
    return std::string(name.empty() ? kernel.name : name);
}

}  // namespace texscope::trace
