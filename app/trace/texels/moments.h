// What a capture knows about texels at the time of one call, and which of them are worth a look.
#pragma once

#include "trace/capture/capture.h"

namespace texscope::trace {

/// One level of an array, or some memory, around a call.
struct Moment {
    std::optional<TexelSnapshot> before;
    std::optional<TexelSnapshot> after;  // equals `before` if no change by the call is known
    /// The latest earlier call that may have changed the texels since `before` was last confirmed.
    std::optional<CallIndex> missed;
    /// Whether this call itself may have changed them unseen.
    bool call_is_missed = false;
    /// If `after` is empty: the call of the first later snapshot, if any.
    std::optional<CallIndex> first_seen;
};
Moment moment_of(const Capture& capture, ResourceIndex resource, int level, CallIndex call);
/// One side of that moment.
std::optional<TexelSnapshot> snapshot_at(const Capture& capture, ResourceIndex resource, int level,
                                         CallIndex call, bool after);

/// Whether it is work that could change texels, and no snapshots were taken around it.
bool is_unobserved_work(const Call& call);

/// The array or memory that holds the resource's texels, as of that call.
std::optional<ResourceIndex> texels_behind(const Capture& capture, ResourceIndex resource,
                                           CallIndex call);
/// The arrays and memory that the call changed, and then those that it names or reaches through an
/// object.
std::vector<ResourceIndex> pictures_of(const Capture& capture, CallIndex call);
/// Whether the call made, named, changed or ended the resource, or reached it through an object.
bool involves(const Capture& capture, CallIndex call, ResourceIndex resource);

/// The texture objects on the resource: first those passed to the call, then those alive at the
/// call, then the rest.
std::vector<ResourceIndex> textures_on(const Capture& capture, ResourceIndex resource,
                                       CallIndex call);

/// The call to show first: the first error or warning, or else the most informative launch. The
/// capture must have a call.
CallIndex opening_call(const Capture& capture, const std::vector<Finding>& findings);
/// The last launch whose snapshots are complete.
std::optional<CallIndex> newest_observed_launch(const Capture& capture);

}  // namespace texscope::trace
