// Races, and barriers.
#include "check/hits/evidence.h"

namespace texscope {
namespace {

std::string shared_place(const Evidence& e) {
    const i64 index = e.hit.first.offset / std::max<i64>(e.site.bytes, 1);
    return e.site.variable.empty() ? fmt::format("byte {} of shared memory", e.hit.first.offset)
                                   : fmt::format("element {} of '{}'", index, e.site.variable);
}

std::string global_place(const Evidence& e, std::string_view article) {
    if (e.site.kind < AccessKind::load) return fmt::format("{} texel", article);
    return fmt::format("element {} of {}",
                       with_commas(e.hit.first.offset / std::max<i64>(e.site.bytes, 1)),
                       e.subject.name);
}

Finding skipped_barrier(const Evidence& e) {
    if (e.hit.is_mild) {
        return {Rule::barrier_skipped,
                "some threads of a block end without reaching this barrier, which the others then "
                "pass without them",
                "that works unless the others read what those threads would have written; to be "
                "safe, let all threads reach it"};
    }
    return {Rule::barrier_skipped,
            "some threads of a block do not reach this barrier, so it does not order their part of "
            "the work",
            "every thread of a block must call __syncthreads(); keep it out of conditions and "
            "early returns that differ between threads"};
}

}  // namespace

std::optional<Finding> explain_ordering_hit(const Evidence& e) {
    constexpr const char* add_barrier =
        "put __syncthreads() between the writes and the reads, and in a loop another before the "
        "next round's writes";
    switch (e.hit.check) {
        case hits::Check::conflict:
            return Finding(
                Rule::write_conflict,
                fmt::format(
                    "two threads write different values to {}, and either may win; the other is {}",
                    global_place(e, "one"), e.other_party()),
                e.site.kind == AccessKind::store
                    ? "give each thread its own element; to sum or count into one, use atomicAdd"
                    : "give each thread its own texel: gather from the input instead of scattering "
                      "to the output");
        case hits::Check::same_value:
            return as_note(
                {Rule::write_conflict,
                 fmt::format("two threads write the same value to one texel; the other is {}",
                             e.other_party()),
                 "the result is right, but the work is done twice"});
        case hits::Check::hazard:
            return Finding(
                Rule::read_write_hazard,
                fmt::format("{} reads {}, which is written in the same launch by {}, so it may get "
                            "the old value or the new",
                            e.access(), global_place(e, "a"), e.other_party()),
                e.site.kind >= AccessKind::load
                    ? "read from one buffer and write to another; to update an element that "
                      "threads share, use an atomic operation"
                    : "read from one texture and write to another, and swap them between launches");
        case hits::Check::shared_conflict:
            return Finding(Rule::shared_race,
                           fmt::format("two threads write different values to {} with no barrier "
                                       "between; the other is {}",
                                       shared_place(e), e.other_party()),
                           "give each thread its own element, or use an atomic operation");
        case hits::Check::shared_hazard:
            return Finding(Rule::shared_race,
                           fmt::format("{} is read here and written by {}, with no barrier between",
                                       shared_place(e), e.other_party()),
                           add_barrier);
        case hits::Check::shared_unwritten:
            return Finding(Rule::uninitialized_read,
                           fmt::format("{} is read before any thread of the block has written it",
                                       shared_place(e)),
                           "shared memory starts with what an earlier block left; set all that is "
                           "read, such as every bin, or a tile's halo too");
        case hits::Check::barrier_skipped: return skipped_barrier(e);
        case hits::Check::barrier_mismatch:
            return Finding(Rule::barrier_skipped,
                           "part of a block waits at this barrier while the rest waits at another",
                           "every thread of a block must call the same __syncthreads(); keep it "
                           "out of conditions that differ between threads");
        default: return std::nullopt;
    }
}

}  // namespace texscope
