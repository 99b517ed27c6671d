// The debugger's two pictures: what the thread reads, and the launch's result or a variable.
#pragma once

#include "pipeline/inspect/presenter.h"

namespace texscope::ui {

/// For the window's thread, with its GL context current.
class DebugTexels final : public TexelSource {
  public:
    DebugTexels();

    /// `name` tells pictures apart, and `make` is called only for another than the one shown.
    /// Returns whether it was. An empty image shows `absence`.
    bool show(Side side, const std::string& name, const std::function<Image()>& make,
              const std::string& absence = {});
    void set_sampler(const Sampler& sampler);
    /// Texels that are 0 there are marked as unwritten on the right; empty for none.
    void mark_unreached(const Image& reached);
    /// Null if nothing has changed since the last time.
    std::shared_ptr<const Inspection> inspect(const InspectionRequest& request);
    bool has_answered(const InspectionRequest& request) const { return request_ == request; }
    const std::array<Presented, 2>& presented() const { return presenter_.presented(); }

    Device& device() const override { return *device_; }
    const HeldTextures& textures() const override { return textures_; }
    const Sampler& sampler() const override { return sampler_; }
    Image read_marks(const std::string& key, const Region& region) override;
    std::string name_of_texture(const std::string& key) const override {
        return textures_.at(key).label;
    }

  private:
    std::unique_ptr<Device> device_;
    HeldTextures textures_;
    Sampler sampler_;
    Image marks_;
    Inspector inspector_;
    Presenter presenter_;
    std::optional<InspectionRequest> request_;
};

}  // namespace texscope::ui
