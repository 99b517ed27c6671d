// The restart that a GPU fault needs, without a GPU.
#include "platform/supervisor.h"

#include <gtest/gtest.h>

#include <csignal>

#include "pipeline/recovery.h"

namespace texscope {
namespace {

constexpr int state_came_back = 7;

/// The first process stores its state and calls `end`; the second checks what it finds.
[[noreturn]] void survive(const std::function<void(RecoveryMemory&)>& end,
                          Incident::Kind expected) {
    _exit(supervise([&] {
        RecoveryMemory& recovery = *RecoveryMemory::inherited();
        Session session;
        session.settings.pass().kernel.edited_text = "unsaved";
        session.log = {{Severity::warning, "GL", "said", 3}};
        const Image input = make_pattern(Pattern::noise, {&format_named("rg16f"), {5, 3}});
        const Image output = make_pattern(Pattern::checker, {&format_named("r8"), {2, 9}});
        const KernelState state{{"counter 0", {1, 2, 3, 4}}, {"empty 0", {}}};
        const std::optional<Incident> incident = recovery.take_incident();
        if (!incident) {
            store_session(recovery, session);
            store_checkpoint(
                recovery,
                {{42}, {{"input", {"B", {}, input}}, {"@sums", {"sums", {}, output}}}, state});
            end(recovery);
            return 1;
        }
        const Checkpoint checkpoint = load_checkpoint(recovery).value();
        const Session found = load_session(recovery).value();
        const bool whole = incident->kind == expected && found.settings == session.settings &&
                           found.log.at(0).count == 3 && checkpoint.progress.step == 42 &&
                           checkpoint.textures.at("input").texels == input &&
                           checkpoint.textures.at("input").label == "B" &&
                           checkpoint.textures.at("@sums").texels == output &&
                           checkpoint.state == state;
        return whole ? state_came_back : 2;
    }));
}

TEST(SupervisorDeathTest, RestartsAfterALaunchOutlastsItsLimit) {
    const auto hang = [](RecoveryMemory& recovery) {
        recovery.arm(std::chrono::milliseconds(50));
        sleep(20);
    };
    EXPECT_EXIT(survive(hang, Incident::Kind::timeout), testing::ExitedWithCode(state_came_back),
                "");
}

TEST(SupervisorDeathTest, RestartsAfterAFault) {
    const auto fault = [](RecoveryMemory& recovery) { recovery.abandon_process("error 700"); };
    EXPECT_EXIT(survive(fault, Incident::Kind::crash), testing::ExitedWithCode(state_came_back),
                "");
}

TEST(SupervisorDeathTest, DoesNotRestartWhenNoKernelWasRunning) {
    const auto die = [](RecoveryMemory& /*recovery*/) { std::raise(SIGKILL); };
    EXPECT_EXIT(survive(die, Incident::Kind::crash), testing::ExitedWithCode(128 + SIGKILL),
                "ended with signal 9");
}

}  // namespace
}  // namespace texscope
