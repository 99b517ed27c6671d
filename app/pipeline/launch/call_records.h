// The device memory in which a kernel's printf and assert, which are intercepted in its source,
// record what they do.
#pragma once

#include "device/device.h"

namespace texscope {

class CallRecords {
  public:
    CallRecords(Device& device, const Program& program);

    /// Forgets the asserts that have failed.
    void reset();
    LaunchState state_for(u32 launch, bool is_trial) const;

    const std::vector<Site>& sites() const { return sites_; }
    /// They refer to sites().
    std::vector<Hit> read_failed_asserts();
    /// Moves the calls since the last time to the summary.
    void take_printed(LaunchSummary& summary);

  private:
    Device& device_;
    std::vector<Site> sites_;
    std::unique_ptr<Buffer> asserts_, printed_;
};

}  // namespace texscope
