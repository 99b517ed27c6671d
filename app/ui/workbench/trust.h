// A workspace can name any code to be compiled and run, so one from elsewhere waits for a yes.
#pragma once

#include "ui/shell/model.h"

namespace texscope::ui {

/// Whether it needs no code but a built-in's, or the user has saved this very file, or has accepted
/// it with its kernel as that is now.
bool is_trusted(const Preferences& preferences, const std::string& path,
                const Workspace& workspace);
void trust_as_own(Preferences& preferences, const std::string& path);

/// Reads the code that the user is asked about.
UntrustedWorkspace untrusted_workspace(const std::string& path, const Workspace& workspace);

/// While Model::untrusted holds one.
void draw_trust_dialog(Model& model);

}  // namespace texscope::ui
