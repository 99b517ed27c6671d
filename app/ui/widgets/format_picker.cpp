#include "ui/widgets/format_picker.h"

#include <fmt/format.h>

#include "core/sampler/sampler_rules.h"
#include "ui/widgets/widgets.h"

namespace texscope::ui {

void format_picker(const std::string& name, const Format* chosen, const Format* in_effect,
                   std::string_view automatic, const std::function<void(const Format*)>& choose) {
    combo(name, (chosen != nullptr ? chosen : in_effect)->name,
          "The GL internal format, and with it the cudaChannelFormatDesc", [&] {
              if (!automatic.empty() && option({std::string(automatic)}, chosen == nullptr))
                  choose(nullptr);
              for (const Format& format : all_formats()) {
                  if (format.channels() > 1 && format.layout.numeric != Numeric::srgb)
                      ImGui::SameLine();
                  const std::string tooltip =
                      fmt::format("{} a texel. Surfaces hold {}; tex2D returns {}.{}",
                                  count_of(format.texel_bytes(), "byte"), format.storage_type(),
                                  fetch_type(format, natural_read_mode(format)),
                                  format.layout.numeric == Numeric::snorm
                                      ? " CUDA does not register it, so on a GPU it is staged."
                                      : "");
                  if (option({std::string(format.name), tooltip}, &format == chosen, px(96)))
                      choose(&format);
              }
          });
}

}  // namespace texscope::ui
