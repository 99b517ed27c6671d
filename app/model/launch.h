// A kernel's launch, with its handles and pointers resolved to resources.
#pragma once

#include <vector>

#include "model/resource.h"

namespace texscope {

struct LaunchShape {
    Dim3 grid;
    Dim3 block;
    u32 shared_bytes = 0;
    bool operator==(const LaunchShape&) const = default;
};

/// A handle or a pointer among a launch's arguments.
struct Reference {
    u32 argument = 0;
    u32 at = 0;  // bytes into the argument, which may be a struct
    /// A view for a handle; an array or memory for a pointer.
    ResourceIndex resource = 0;
    u64 offset = 0;  // of a pointer, from the resource's start
};

struct Launch {
    u32 kernel = 0;  // among its owner's kernels
    LaunchShape shape;
    /// The bytes of each. Variables of the module that are set like arguments come last.
    std::vector<std::string> arguments;
    std::vector<Reference> references;
};

/// Launches, and all that they reach: what the workbench runs, and what it takes from a capture.
struct Setup {
    std::vector<Resource> resources;
    std::vector<std::string> kernels;  // their names
    std::vector<Launch> launches;

    ResourceIndex add(Resource resource) {
        resources.push_back(std::move(resource));
        return static_cast<ResourceIndex>(resources.size() - 1);
    }
    /// The array or memory behind a view; any other resource itself.
    const Resource& storage_of(const Resource& resource) const {
        return resource.is_view() ? resources[*resource.view.target] : resource;
    }
};

}  // namespace texscope
