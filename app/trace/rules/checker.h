// What the rules over a capture share. Only their own files include this.
#pragma once

#include <map>

#include "check/finding_list.h"
#include "trace/capture/capture.h"

namespace texscope::trace {

/// An argument of a launch that is, or may be, an object's handle.
struct HandleUse {
    CallIndex call;
    u32 argument;
    /// Nothing if no object ever had that value.
    std::optional<ResourceIndex> object;
    /// Whether the source declares the parameter as a handle, or the kernel was seen to write
    /// through it.
    bool is_certain;
};

class Checker {
  public:
    explicit Checker(const Capture& checked);

    /// Repeats of a rule at one place in the program fold into the first, and `make` is not called.
    template <class Make>
    void raise(Rule rule, CallIndex call, std::optional<ResourceIndex> resource, const Make& make) {
        const Cause cause = cause_at(rule, call);
        if (!findings.count_repeat(cause)) findings.add(cause, placed(make(), call, resource));
    }

    /// "array 2 (512x512 rgba32f)".
    std::string described(ResourceIndex resource) const;
    /// "call 12 (main.cu:31)".
    std::string call_text(CallIndex call) const;
    /// "out", or "argument 2".
    std::string argument_name(const HandleUse& use) const;
    std::string argument_name(u32 kernel, u32 argument) const;
    /// Applies the model's rules to a texture object, even one whose creation failed.
    std::vector<Finding> texture_findings(const Resource& texture) const;
    /// The latest mapping of a registration that began before the call; null if there is none.
    const MappedSpan* span_before(ResourceIndex registration, CallIndex call) const;

    const Capture& capture;
    /// In the order of the calls.
    std::vector<HandleUse> handle_uses;
    FindingList findings;

  private:
    Cause cause_at(Rule rule, CallIndex call) const;
    Finding placed(Finding finding, CallIndex call, std::optional<ResourceIndex> resource) const;
};

std::vector<HandleUse> find_handle_uses(const Capture& capture);

/// Each file holds a family of rules.
void check_failures(Checker& checker);
/// Returns whether a rule about interop covers this failing call.
bool check_interop_failure(Checker& checker, CallIndex index);
void check_interop(Checker& checker);
/// What is wrong with a call that imports, or maps imported memory, whether it failed or not.
std::optional<Finding> import_finding(const Checker& checker, CallIndex index);
void check_imports(Checker& checker);
void check_vulkan_ordering(Checker& checker);
void check_objects(Checker& checker);
void check_copies(Checker& checker);
void check_texels(Checker& checker);
void check_kernels(Checker& checker);
/// Moves a finding about a crash to the line that the kernel last reported, if it did.
void place_crash(const Capture& capture, CallIndex call, Finding& finding);

}  // namespace texscope::trace
