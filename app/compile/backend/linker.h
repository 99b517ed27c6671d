// Linking relocatable GPU code with nvJitLink, which the toolkit has since CUDA 12.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "compile/request.h"

namespace texscope {

bool can_link_cubins();
/// Returns the linked cubin; empty if linking fails.
std::string link_cubins(std::initializer_list<std::string_view> cubins, Target target);

}  // namespace texscope
