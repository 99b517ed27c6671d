#include "doctor/prober.h"

#include "doctor/driver.h"

namespace texscope::doctor {

bool Prober::step(Stage stage, int device, const std::function<std::string()>& work) {
    Step step{stage, device, Outcome::running, 0, {}};
    probe.steps.push_back(step);
    report();
    step.outcome = Outcome::failed;
    try {
        step.detail = work();
        step.outcome = Outcome::passed;
    } catch (const DriverError& error) {
        step.code = error.code;
        step.detail = error.what();
    } catch (const std::exception& error) {
        step.detail = error.what();
    }
    probe.steps.back() = step;
    report();
    return step.outcome == Outcome::passed;
}

}  // namespace texscope::doctor
