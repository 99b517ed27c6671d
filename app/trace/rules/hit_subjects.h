// What a recorded hit is about, in the terms of the rules that the workbench shares.
#pragma once

#include "check/hits/hit_findings.h"
#include "trace/rules/checker.h"

namespace texscope::trace {

HitSubject subject_of(const Checker& checker, const RecordedHit& hit);

}  // namespace texscope::trace
