// A capture's calls and resources in words, for the window and the report alike.
#pragma once

#include "trace/capture/capture.h"

namespace texscope::trace {

/// "array 2", "texture 1", "GL texture 5".
std::string resource_name(const Capture& capture, ResourceIndex resource);
/// "512x512 rgba32f", "on array 2, linear, clamp".
std::string resource_summary(const Capture& capture, ResourceIndex resource);

struct ResourceSetting {
    std::string name;
    std::string requested;
    std::string in_effect;  // empty if it is as requested
    std::string why;        // why `in_effect` differs
};
std::vector<ResourceSetting> settings_of(const Capture& capture, ResourceIndex resource);

/// The kernel's name for a launch, else the function's.
const std::string& call_title(const Capture& capture, CallIndex call);
/// A few words to follow the title: "<<<32x32, 16x16>>>", "host → array 1", "cudaErrorUnknown".
std::string call_summary(const Capture& capture, CallIndex call);
/// "main.cu:31", without the folder.
std::string line_text(const SourceLine& line);
/// The caller's line_text, or its module, or nothing.
std::string place_text(const Capture& capture, CallIndex call);
/// "exit status 0", "signal 11 (Segmentation fault)", or that it is not known.
std::string ending_text(const Capture& capture);

/// "GL texture 5", "GL buffer 2".
std::string gl_object_name(const GlObject& gl);
/// "512x512 GL_RGBA8", or a buffer's bytes.
std::string gl_storage_text(const GlObject& gl);

/// "rgba32f", "r8ui"; three channels give "rgb32f".
std::string texel_name(TexelLayout texel);

/// Without namespaces and template arguments, if those make it long.
std::string short_kernel_name(const Kernel& kernel);

}  // namespace texscope::trace
