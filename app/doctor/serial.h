// Facts and reports as JSON text. Readers throw UsageError; missing keys keep their defaults.
#pragma once

#include <string>
#include <string_view>

#include "doctor/verdicts.h"

namespace texscope::doctor {

/// On one line.
std::string write_probe(const Probe& probe);
Probe read_probe(std::string_view text);

/// The diagnosis, and under "facts" all that it was made from.
std::string json_report(const Facts& facts, const Diagnosis& diagnosis);
/// From what json_report wrote.
Facts read_facts(std::string_view report);

}  // namespace texscope::doctor
