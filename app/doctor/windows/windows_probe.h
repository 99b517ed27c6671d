// What only texscope-doctor.exe does.
#pragma once

#include "doctor/prober.h"

namespace texscope::doctor {

Machine read_windows_machine();
/// After probe_cuda: the adapters, which of them are CUDA devices, and a round trip on each of
/// those.
void probe_direct3d(Prober& prober);

std::string to_utf8(const wchar_t* text);

}  // namespace texscope::doctor
