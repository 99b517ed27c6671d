#include "pipeline/launch/call_records.h"

namespace texscope {

CallRecords::CallRecords(Device& device, const Program& program) : device_(device) {
    for (const CallSite& call : program.sites) {
        sites_.emplace_back(Site{call.function}).where = call.where;
        if (call.function == "printf" && !printed_)
            printed_ = device.make_buffer(sizeof(PrintfRecord));
        if (call.function == "assert" && !asserts_)
            asserts_ = device.make_buffer(program.sites.size() * sizeof(AssertRecord));
    }
}

void CallRecords::reset() {
    if (asserts_) device_.fill(asserts_->address(), 0, asserts_->size());
}

LaunchState CallRecords::state_for(u32 launch, bool is_trial) const {
    return {asserts_ ? asserts_->address() : 0, printed_ ? printed_->address() : 0, launch,
            is_trial ? 1U : 0U};
}

std::vector<Hit> CallRecords::read_failed_asserts() {
    std::vector<AssertRecord> records(asserts_ ? sites_.size() : 0);
    if (asserts_) device_.read(asserts_->address(), bytes_of(records));
    std::vector<Hit> hits;
    for (u32 site = 0; site < records.size(); ++site) {
        if (records[site].failures > 0)
            hits.push_back({hits::Check::assertion,
                            site,
                            records[site].failures,
                            0,
                            {~records[site].best_rank}});
    }
    return hits;
}

void CallRecords::take_printed(LaunchSummary& summary) {
    u64 count = 0;
    if (printed_) device_.read(printed_->address(), bytes_of(count));
    if (count == 0) return;
    std::vector<PrintfCall> calls(std::min<u64>(count, printf_capacity));
    device_.read(printed_->address() + offsetof(PrintfRecord, calls), bytes_of(calls));
    device_.fill(printed_->address(), 0, sizeof count);
    summary.printed.insert(summary.printed.end(), calls.begin(), calls.end());
    summary.printf_calls += count;
}

}  // namespace texscope
