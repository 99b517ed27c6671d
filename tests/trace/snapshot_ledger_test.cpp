#include "trace/recording/snapshot_ledger.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <set>
#include <utility>

namespace texscope::test {
namespace {

/// A program that uploads resource 0, and then writes 1 and 2 in turn, within a budget of files.
class LongRun : public testing::Test {
  protected:
    static std::string written_by(int launch) { return fmt::format("launch {}", launch); }

    void store(const trace::SnapshotLedger::State& state) {
        const bool is_new = files.insert(state.hash).second;
        if (files.size() > budget) {
            for (const auto& file : ledger.thin(1 + budget / 4, [](u32) { return true; }))
                EXPECT_EQ(files.erase(file.hash), 1U) << file.hash;
        }
        ledger.add(state, is_new ? 1 : 0);
        most_files = std::max(most_files, files.size());
    }

    void run(int launches, int first_mistake = 0) {
        ledger.begin_work();
        ledger.end_work();
        store({0, 0, "upload", false});
        for (int launch = 1; launch <= launches; ++launch) {
            ledger.begin_work();
            if (first_mistake > 0 && launch >= first_mistake) ledger.note_mistake("line 7");
            ledger.end_work();
            store({1U + launch % 2, 0, written_by(launch), true});
        }
    }

    /// The launches after which both resources are still there.
    std::vector<int> whole_states(int launches) const {
        std::vector<int> whole;
        for (int launch = 2; launch <= launches; ++launch) {
            if (files.contains(written_by(launch)) && files.contains(written_by(launch - 1)))
                whole.push_back(launch);
        }
        return whole;
    }

    std::size_t budget = 100;
    trace::SnapshotLedger ledger;
    std::set<std::string> files;
    std::size_t most_files = 0;
};

TEST_F(LongRun, KeepsItsBudgetItsUploadsAndBothSidesOfItsLastLaunch) {
    run(7576);
    EXPECT_EQ(most_files, budget);
    for (const std::string& hash :
         {std::string("upload"), written_by(7576), written_by(7575), written_by(7574)})
        EXPECT_TRUE(files.contains(hash)) << hash;
}

TEST_F(LongRun, KeepsWholeStatesAtEvenDistances) {
    run(7576);
    // Three quarters of the budget hold 37 whole states, and the distance is a power of 2.
    for (int earlier = 0; const int launch : whole_states(7576))
        EXPECT_LE(launch - std::exchange(earlier, launch), 256) << launch;
}

TEST_F(LongRun, KeepsBothSidesOfAMistakesFirstLaunchOnly) {
    run(7576, 1237);
    for (const int launch : {1235, 1236, 1237})
        EXPECT_TRUE(files.contains(written_by(launch))) << launch;
    EXPECT_FALSE(files.contains(written_by(1238)));
}

TEST(SnapshotLedger, GivesUpNoFileThatALiveResourceHasNow) {
    trace::SnapshotLedger ledger;
    const auto write = [&](u32 resource, const char* hash, u64 new_bytes) {
        ledger.begin_work();
        ledger.end_work();
        ledger.add({resource, 0, hash, true}, new_bytes);
    };
    write(1, "zeros", 10);
    write(1, "first", 10);
    write(1, "second", 10);
    write(2, "zeros", 0);
    write(3, "of another process", 0);
    write(3, "freed", 10);
    ledger.begin_work();
    std::vector<std::string> hashes;
    for (const auto& file : ledger.thin(1000, [](u32 resource) { return resource != 3; }))
        hashes.push_back(file.hash);
    EXPECT_EQ(hashes, (std::vector<std::string>{"first", "freed"}));
}

}  // namespace
}  // namespace texscope::test
