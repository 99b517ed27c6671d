#include "replay/replay.h"

#include <fmt/format.h>

#include <algorithm>

#include "compile/backend/elf.h"
#include "compile/cache.h"
#include "core/digest.h"
#include "core/limits.h"
#include "platform/files.h"
#include "replay/replay_operands.h"
#include "trace/capture/describe.h"
#include "trace/capture/reader.h"

namespace texscope {
namespace {

KindChoice kind_of(const Shape& shape) {
    if (shape.is_flat()) return {};
    return {shape.geometry, shape.depth > 1 ? std::optional(shape.depth) : std::nullopt,
            shape.levels > 1 ? std::optional(shape.levels) : std::nullopt};
}

/// A DDS file has no word for linear memory, nor for an array of one layer.
bool is_told_by_file(const Shape& shape) {
    return shape.geometry != Geometry::linear_memory &&
           (!is_layered(shape.geometry) || shape.depth > (is_cube(shape.geometry) ? 6 : 1));
}

class ReplayPlanner {
  public:
    ReplayPlanner(const trace::Capture& capture, trace::CallIndex call,
                  const trace::LayoutCorrections& corrections)
        : capture_(capture),
          call_(call),
          launch_(*capture.calls[call].launch),
          folder_(launches_folder() / sha256(capture.folder.string() + capture.date).substr(0, 12)),
          operands_(find_operands(capture, call, corrections)) {}

    Replay plan() {
        replay_.capture_folder = capture_.folder;
        replay_.sources = capture_.sources;
        replay_.arguments.setup.launches = {{0, launch_.shape, launch_.arguments}};
        for (const trace::RecordedVariable& variable : launch_.variables)
            replay_.arguments.variables[demangled(variable.symbol)] =
                trace::read_variable(capture_.folder, variable);
        take_textures();
        take_kernel();
        return std::move(replay_);
    }

  private:
    /// The path of the file that will hold it.
    std::string save(const Operand& operand, bool after) {
        ReplayPicture picture{operand.shape, operand.first_slice};
        if (picture.shape.geometry == Geometry::linear_memory)
            picture.shape.geometry = Geometry::plane;
        const trace::PictureLayout& layout = operand.layout;
        // The workbench loads a file again only if its name is another.
        std::string contents =
            fmt::format("{} {} {} {} {}", to_string(picture.shape), layout.texel.bytes(),
                        layout.pitch, layout.offset, operand.first_slice);
        for (int level = operand.level; level < operand.level + picture.shape.levels; ++level) {
            const auto snapshot = trace::snapshot_at(capture_, operand.texels, level, call_, after);
            trace::PictureLayout own =
                level == operand.level
                    ? layout
                    : trace::array_layout(capture_, operand.texels, level).value();
            own.texel = layout.texel;
            picture.levels.push_back({snapshot ? snapshot->hash : "", own});
            contents += picture.levels.back().hash + " ";
        }
        std::string file =
            fmt::format("{} {} {}.dds", trace::resource_name(capture_, operand.texels),
                        after ? "after" : "before", sha256(contents).substr(0, 8));
        std::replace(file.begin(), file.end(), ' ', '-');
        picture.path = folder_ / file;
        replay_.pictures.push_back(std::move(picture));
        return folder_ / file;
    }

    void note_limits(const Operand& operand) {
        const std::string name = trace::resource_name(capture_, operand.texels);
        const auto lose = [&](std::string_view what) {
            const std::string loss = fmt::format("{} {}", name, what);
            if (std::count(replay_.losses.begin(), replay_.losses.end(), loss) == 0)
                replay_.losses.push_back(loss);
        };
        const View* object = operand.object ? &capture_.resources[*operand.object].view : nullptr;
        if (!operand.is_argument) replay_.arguments.are_complete = false;
        if (object != nullptr && object->resource_view && object->resource_view->format != 0 &&
            !object->resource_view->texel()) {
            lose(
                fmt::format("is read through a block-compressed view of {}, and the workbench "
                            "holds the undecoded blocks",
                            to_string(object->resource_view->size)));
            replay_.arguments.are_complete = false;
        }
        if (operand.layout.texel.channel_bytes == 8) lose("holds doubles, which became floats");
        if (operand.moment.missed) lose("may be outdated: an earlier call was not observed");
        if (!operand.is_argument) lose("was written through a handle that is no argument");
        if (operand.is_const && !operand.moment.before) lose("has no snapshot, and is all zeros");
    }

    /// Copies what the operand refers to into the replay's own Setup.
    void take_reference(const Operand& operand, std::string binding) {
        Setup& setup = replay_.arguments.setup;
        Resource storage = capture_.resources[operand.texels];
        if (storage.kind == ResourceKind::memory)
            storage.memory = {storage.memory.bytes, operand.layout.pitch,
                              operand.layout.row_bytes(), operand.layout.texel};
        Reference reference = operand.reference;
        reference.resource = setup.add(std::move(storage));
        if (operand.object) {
            Resource object = capture_.resources[*operand.object];
            object.view.target = reference.resource;
            object.view.sampler = sampler_of(operand);
            reference.resource = setup.add(std::move(object));
        }
        setup.launches[0].references.push_back(reference);
        replay_.arguments.bindings.push_back(std::move(binding));
    }

    /// Returns its name.
    std::string take_as_resource(const Operand& operand) {
        std::vector<NamedResource>& resources = replay_.settings.resources;
        std::string name = trace::resource_name(capture_, operand.object.value_or(operand.texels));
        std::ranges::replace(name, ' ', '-');
        if (std::ranges::count(resources, name, &NamedResource::name) == 0)
            resources.push_back({name,
                                 {operand.moment.before ? save(operand, false) : "zero"},
                                 operand.shape.size,
                                 1,
                                 operand.shape.format,
                                 kind_of(operand.shape)});
        return name;
    }

    Sampler sampler_of(const Operand& operand) const {
        Sampler sampler =
            without_unused_fields(operand.shape, capture_.resources[*operand.object].view.sampler);
        sampler.read_mode = read_mode_in_effect(*operand.shape.format, sampler.read_mode);
        return sampler;
    }

    /// The first of those that rank highest; null if none ranks above zero.
    template <class Rank>
    const Operand* best(Rank rank) const {
        const auto found =
            std::max_element(operands_.begin(), operands_.end(),
                             [&](const Operand& a, const Operand& b) { return rank(a) < rank(b); });
        return found != operands_.end() && rank(*found).first > 0 ? &*found : nullptr;
    }

    void take_textures() {
        const Operand* output = best([](const Operand& one) {
            const int rank = one.changed ? 3 : (one.kind == ResourceKind::surface ? 2 : 1);
            return std::pair(one.is_const ? 0 : rank, one.layout.size.area());
        });
        const Operand* input = best([&](const Operand& one) {
            const int rank = one.kind == ResourceKind::texture ? 2 : 1;
            const bool is_written = &one == output || (one.changed && !one.is_const);
            return std::pair(is_written ? 0 : rank, one.layout.size.area());
        });
        const bool in_place = input == nullptr && output != nullptr && output->moment.before;
        if (input == nullptr) input = output;
        if (input == nullptr) {
            replay_.losses.emplace_back("the launch reaches no texels that the capture holds");
            return;
        }

        Settings& settings = replay_.settings;
        settings.input.name = input->moment.before ? save(*input, false) : "zero";
        settings.format = input->shape.format;
        settings.size = input->shape.size;
        settings.kind = kind_of(input->shape);
        taken_.push_back(fmt::format("{} ({}) as the input",
                                     trace::resource_name(capture_, input->texels),
                                     to_string(input->shape)));
        if (input->kind == ResourceKind::texture) {
            settings.sampler = {sampler_of(*input), false, SamplerChoice::all_fields};
            taken_.push_back("the sampler of " + trace::resource_name(capture_, *input->object));
        }
        if (output != nullptr && (output->shape != input->shape || !output->shape.is_flat())) {
            settings.output_format = output->shape.format;
            settings.output_size = output->shape.size;
            settings.output_kind = kind_of(output->shape);
        }
        if (output != nullptr && output->moment.before)
            settings.output_start = save(*output, false);
        if (output != nullptr && output->moment.after && capture_.calls[call_].observed) {
            settings.reference = save(*output, true);
            taken_.emplace_back("the recorded output as the reference");
        }

        for (const Operand& operand : operands_) {
            note_limits(operand);
            std::string binding;
            if (output != nullptr && operand.texels == output->texels && !operand.is_const) {
                binding = in_place ? "inout" : "output";
            } else if (operand.texels == input->texels && operand.layout == input->layout &&
                       operand.first_slice == input->first_slice && operand.shape == input->shape) {
                binding = "input";
            } else if (operand.moment.before && is_told_by_file(operand.shape)) {
                binding = save(operand, false);
            } else if (operand.shape.is_flat()) {
                binding = "scratch";
            } else {
                binding = take_as_resource(operand);
            }
            if (operand.is_argument) take_reference(operand, std::move(binding));
        }
    }

    void take_kernel() {
        const trace::Kernel& kernel = capture_.kernels[launch_.kernel];
        Settings& settings = replay_.settings;
        const LaunchShape& shape = launch_.shape;
        const auto usable = [](Dim3 sides) {
            const auto side = [](u32 length) { return std::clamp<u32>(length, 1, 1'000'000'000); };
            return Dim3{side(sides.x), side(sides.y), side(sides.z)};
        };
        settings.pass().grid = usable(shape.grid);
        settings.pass().block = usable(shape.block);
        settings.pass().shared_bytes =
            static_cast<int>(std::min<u32>(shape.shared_bytes, limits::dynamic_shared_bytes));

        std::string entry = kernel.name;
        constexpr std::string_view unnamed = "(anonymous namespace)::";
        for (std::size_t at = 0; (at = entry.find(unnamed)) != std::string::npos;)
            entry.erase(at, unnamed.size());
        settings.pass().kernel.entry = entry;
        settings.pass().kernel.is_foreign = true;
        replay_.arguments.setup.kernels = {entry};
        replay_.source_copy = kernel.place.copy;
        // It becomes a path that is written to, so it must not lead out of the folder.
        const std::filesystem::path copy = kernel.place.copy;
        replay_.has_source =
            !copy.empty() && copy.is_relative() && std::count(copy.begin(), copy.end(), "..") == 0;
        replay_.source_folder = folder_ / "sources";
        settings.pass().kernel.source = replay_.source_folder / kernel.place.copy;
        taken_.push_back(fmt::format("a grid of {} and a block of {}",
                                     to_string(*settings.pass().grid),
                                     to_string(*settings.pass().block)));
        replay_.summary = fmt::format("took launch {} of {} (call {}): {}", launch_.number, entry,
                                      call_ + 1, fmt::join(taken_, ", "));
    }

    const trace::Capture& capture_;
    trace::CallIndex call_;
    const trace::RecordedLaunch& launch_;
    std::filesystem::path folder_;
    std::vector<Operand> operands_;
    std::vector<std::string> taken_;
    Replay replay_;
};

}  // namespace

Settings Replay::applied_to(const Settings& current) const {
    Settings next = settings;
    next.device = current.device;
    next.transport = current.transport;
    next.checks = current.checks;
    next.timeout_seconds = current.timeout_seconds;
    if (has_source) return next;
    const Pass& own = current.pass();
    next.pass().kernel = own.kernel;
    next.pass().edited_from = own.edited_from;
    next.pass().values = own.values;
    if (current.resources.empty()) next.pass().bindings = own.bindings;
    return next;
}

std::string why_no_replay(const trace::Capture& capture, trace::CallIndex call) {
    const trace::RecordedLaunch* launch = capture.calls[call].launch.get();
    if (launch == nullptr) return "Select a launch first.";
    if (!launch->is_graph) return "";
    return launch->is_deferred ? "Select one of the graph's kernels, which follow it."
                               : "The nodes of this graph were not recorded.";
}

Replay plan_replay(const trace::Capture& capture, trace::CallIndex call,
                   const trace::LayoutCorrections& corrections) {
    return ReplayPlanner(capture, call, corrections).plan();
}

}  // namespace texscope
