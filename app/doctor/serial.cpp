#include "doctor/serial.h"

#include <fmt/format.h>

#include <concepts>
#include <type_traits>

#include "core/error.h"
#include "core/json.h"

namespace texscope::doctor {
namespace {

template <class T, class Record>
concept Is = std::same_as<std::remove_const_t<T>, Record>;

// Each record's keys are listed once, for both directions.
void members(Is<Step> auto& step, auto visit) {
    visit("stage", step.stage);
    visit("device", step.device);
    visit("outcome", step.outcome);
    visit("code", step.code);
    visit("detail", step.detail);
}

void members(Is<Gpu> auto& gpu, auto visit) {
    visit("name", gpu.name);
    visit("architecture", gpu.architecture);
}

void members(Is<Adapter> auto& adapter, auto visit) {
    visit("name", adapter.name);
    visit("vendor", adapter.vendor);
    visit("is_software", adapter.is_software);
    visit("cuda_device", adapter.cuda_device);
}

void members(Is<Probe> auto& probe, auto visit) {
    visit("steps", probe.steps);
    visit("driver_path", probe.driver_path);
    visit("driver_version", probe.driver_version);
    visit("gpus", probe.gpus);
    visit("gl_api", probe.gl_api);
    visit("why_egl", probe.why_egl);
    visit("gl_vendor", probe.gl_vendor);
    visit("gl_renderer", probe.gl_renderer);
    visit("why_no_nvidia_gl", probe.why_no_nvidia_gl);
    visit("registered_formats", probe.registered_formats);
    visit("refused_formats", probe.refused_formats);
    visit("is_direct3d", probe.is_direct3d);
    visit("adapters", probe.adapters);
}

void members(Is<PciDisplay> auto& display, auto visit) {
    visit("vendor", display.vendor);
    visit("device", display.device);
    visit("driver", display.driver);
}

void members(Is<Machine> auto& machine, auto visit) {
    visit("texscope", machine.texscope);
    visit("runtime_version", machine.runtime_version);
    visit("system", machine.system);
    visit("kernel", machine.kernel);
    visit("in_container", machine.in_container);
    visit("kernel_module", machine.kernel_module);
    visit("pci_displays", machine.pci_displays);
    visit("variables", machine.variables);
}

void members(Is<Facts> auto& facts, auto visit) {
    visit("machine", facts.machine);
    visit("probe", facts.probe);
    visit("offloaded", facts.offloaded);
}

void members(Is<StageResult> auto& result, auto visit) {
    visit("stage", result.stage);
    visit("status", result.status);
    visit("detail", result.detail);
}

void members(Is<Verdict> auto& verdict, auto visit) {
    visit("id", verdict.id);
    visit("severity", verdict.severity);
    visit("message", verdict.message);
    visit("evidence", verdict.evidence);
    visit("fix", verdict.fix);
}

template <class T>
concept Plain = std::is_arithmetic_v<T> || std::same_as<T, std::string> ||
    std::same_as<T, decltype(Machine::variables)>;

template <class T>
Json encode(const T& value) {
    if constexpr (std::is_enum_v<T>) {
        return name_of(value);
    } else if constexpr (Plain<T>) {
        return value;
    } else if constexpr (requires { value.size(); }) {
        Json list = Json::array();
        for (const auto& item : value) list.push_back(encode(item));
        return list;
    } else {
        Json object = Json::object();
        members(value, [&](const char* key, const auto& member) { object[key] = encode(member); });
        return object;
    }
}

template <class T>
void decode(const Json& json, T& value) {
    if constexpr (std::is_enum_v<T>) {
        value = parse_name<T>(json.get<std::string>());
    } else if constexpr (Plain<T>) {
        json.get_to(value);
    } else if constexpr (requires { value.size(); }) {
        if (!json.is_array()) throw UsageError("a list was expected");
        for (const Json& item : json) decode(item, value.emplace_back());
    } else {
        if (!json.is_object()) throw UsageError("an object was expected");
        members(value, [&](const char* key, auto& member) {
            if (!json.contains(key)) return;
            try {
                decode(json.at(key), member);
            } catch (const std::exception& error) {
                throw UsageError(fmt::format("{}: {}", key, error.what()));
            }
        });
    }
}

}  // namespace

std::string write_probe(const Probe& probe) { return dump_json(encode(probe)); }

Probe read_probe(std::string_view text) {
    Probe probe;
    decode(parse_json(text), probe);
    return probe;
}

std::string json_report(const Facts& facts, const Diagnosis& diagnosis) {
    Json report = Json::object();
    report["interop"] = diagnosis.interop_works;
    report["summary"] = diagnosis.summary;
    report["first_failure"] = diagnosis.first_failure ? encode(*diagnosis.first_failure) : Json();
    report["offers_relaunch"] = diagnosis.offers_relaunch;
    report["stages"] = encode(diagnosis.stages);
    report["verdicts"] = encode(diagnosis.verdicts);
    report["facts"] = encode(facts);
    return dump_json(report, 2) + "\n";
}

Facts read_facts(std::string_view report) {
    const Json json = parse_json(report);
    Facts facts;
    if (json.contains("facts")) decode(json.at("facts"), facts);
    if (facts.probe.steps.empty())
        throw UsageError("it holds no facts; save them with texscope doctor --json");
    return facts;
}

}  // namespace texscope::doctor
