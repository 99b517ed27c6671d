// What the checks found, as events: see docs/captures.md.
#pragma once

#include "instrument/launch/session.h"
#include "trace/recorder/checks/twin_code.h"
#include "trace/recorder/json_text.h"

namespace texscope::recorder {

JsonObject shape_json(const LaunchShape& shape);

/// The events of one twin. They lack the call's number, which is not known before the call ends.
class HitEvents {
  public:
    HitEvents(const std::string& symbol, const TwinCode& code, std::vector<JsonObject>& events);

    JsonObject start_event() const;
    void add(const LaunchShape& shape, const instrument::CheckResults& results,
             std::vector<JsonObject>& events);
    /// For a kernel that has faulted or is still running.
    void add(const LaunchShape& shape, const instrument::LastWords& words,
             std::vector<JsonObject>& events);

  private:
    /// Unless the log has it as it is now.
    void describe_site(u32 index, u32 seen, std::vector<JsonObject>& events);
    JsonObject hit_event(const LaunchShape& shape, const Hit& hit) const;

    std::shared_ptr<const instrument::CheckedKernel> kernel_;
    u32 id_;
    std::map<u32, u32> seen_in_log_;  // by site
    std::map<std::pair<u32, hits::Check>, int> launches_with_texels_;
};

/// Once for each kernel and obstacle. Hold the registry's lock.
void add_unchecked_event(const std::string& symbol, const Obstacle& obstacle,
                         bool is_partly_checked, std::vector<JsonObject>& events);

}  // namespace texscope::recorder
