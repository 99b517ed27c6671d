// Laws that hold for any input, tried on seeded random ones.
#include <gtest/gtest.h>

#include <random>

#include "core/json.h"
#include "core/limits.h"
#include "io/image_file.h"
#include "io/png_writer.h"
#include "pipeline/workspace/workspace.h"
#include "support/on_every_device.h"

namespace texscope::test {
namespace {

class Properties : public testing::Test {
  protected:
    int below(int limit) { return static_cast<int>(random() % limit); }
    Size any_size() { return {1 + below(19), 1 + below(19)}; }
    const Format* any_format() { return &all_formats()[random() % all_formats().size()]; }
    template <class Enum>
    Enum any() {
        return static_cast<Enum>(below(Names<Enum>::names.size()));
    }

    std::string any_text() {
        constexpr std::string_view pieces[] = {"a",       " ",      "\"",   "\\", "%s",
                                               "{}",      "$(x)",   "##",   "é",  "\n",
                                               "\x1b[2J", "\u009b", "\x7f", "/*", "//"};
        std::string text = "t";
        for (int i = below(8); i > 0; --i) text += pieces[below(std::size(pieces))];
        return text;
    }

    std::mt19937 random{1};
    TemporaryFolder folder{std::filesystem::temp_directory_path()};
};

TEST_F(Properties, ASavedTextureComesBackBitForBit) {
    for (const Format& format : all_formats()) {
        const Image image = random_image({&format, any_size()}, below(1000));
        std::vector<std::string> names{"a.npy", "a.raw"};
        if (png_holds_exactly(format)) names.emplace_back("a.png");
        if (format.is_float()) names.emplace_back("a.exr");
        for (const std::string& name : names) {
            EXPECT_TRUE(save_image(folder.path() / name, image).empty()) << format.name << name;
            std::vector<std::string> losses;
            const Picture picture = read_picture(folder.path() / name, RawLayout{image.shape()});
            EXPECT_TRUE(convert(picture, image.shape(), losses) == image) << format.name << name;
        }
    }
}

TEST_F(Properties, ASavedWorkspaceComesBackTheSame) {
    Log log;
    for (int i = 0; i < 200; ++i) {
        Settings settings;
        settings.pass().kernel = {folder.path() / (any_text() + ".cu"), any_text()};
        settings.pass().kernel.source =
            std::filesystem::path(settings.pass().kernel.source).lexically_normal();
        settings.pass().kernel.defines = {any_text(), any_text()};
        if (below(2) == 0) settings.pass().kernel.edited_text = any_text();
        if (below(2) == 0) settings.size = any_size();
        if (below(2) == 0)
            settings.pass().block =
                Dim3{static_cast<u32>(any_size().width), 2, static_cast<u32>(1 + below(3))};
        if (below(2) == 0) settings.output_format = any_format();
        settings.format = any_format();
        Sampler& sampler = settings.sampler.fields;
        settings.sampler.chosen = SamplerChoice::all_fields & ~SamplerChoice::read_mode;
        if (below(2) == 0) {
            settings.sampler.chosen |= SamplerChoice::read_mode;
            sampler.read_mode = any<ReadMode>();
        }
        sampler.filter = any<Filter>();
        settings.sampler.filter_is_auto = sampler.filter == Filter::linear && below(2) == 0;
        sampler.address_x = any<Address>();
        sampler.address_y = any<Address>();
        // Without the exponent's top bit, none is a NaN, whose payload is not kept.
        for (float& channel : sampler.border)
            channel = std::bit_cast<float>(static_cast<u32>(random()) & 0xbfffffff);
        settings.pass().values[any_text()] = any_text();
        settings.allowed = {all_rules()[random() % all_rules().size()].rule};
        settings.steps_per_frame = 1 + below(limits::steps_per_frame);
        save_workspace(folder.path() / "a.texscope", {settings});
        ASSERT_TRUE(load_workspace(folder.path() / "a.texscope", log).settings == settings)
            << settings_json(settings);
    }
    EXPECT_TRUE(log.entries().empty());
}

TEST_F(Properties, AnyStoredValueSurvivesBeingReadAndWritten) {
    for (const Format& format : all_formats()) {
        const Image image = random_image({&format, {64, 1}}, below(1000));
        Image copy(image.shape());
        for (int x = 0; x < 64; ++x) {
            const double value = image.value({x, 0}, 0);
            copy.set_value({x, 0}, 0, value);
            EXPECT_TRUE(std::isnan(value) ? std::isnan(copy.value({x, 0}, 0))
                                          : copy.value({x, 0}, 0) == value)
                << format.name << " " << value;
        }
    }
}

TEST_F(Properties, ForeignTextStaysText) {
    for (int i = 0; i < 500; ++i) {
        const std::string text = any_text();
        EXPECT_EQ(parse_json(dump_json(text)), text);
        const std::string shown = printable(text);
        for (const std::string_view control : {"\x1b", "\u009b", "\x7f"})
            EXPECT_FALSE(contains(shown, control)) << shown;
        EXPECT_EQ(contains(shown, "é"), contains(text, "é"));
    }
}

TEST(Workspaces, EditsSavedByRelease01StillKnowTheirText) {
    Settings settings;
    settings.pass().edited_from = "31a3d7f988a2b3ea65f7a1039cc1b68c";
    EXPECT_TRUE(edits_start_from(settings, "__global__ void k(int* out) { *out = 1; }\n"));
    EXPECT_FALSE(edits_start_from(settings, "__global__ void k(int* out) { *out = 2; }\n"));
}

TEST(Limits, ALogKeepsItsLatestEntriesAndCutsLongOnes) {
    Log log;
    for (std::size_t i = 0; i <= limits::log_entries; ++i) log.note("test", std::to_string(i));
    log.note("test", std::string(1 << 20, 'x'));
    EXPECT_EQ(log.entries().size(), limits::log_entries);
    EXPECT_EQ(log.entries().front().text, "2");
    EXPECT_LT(log.entries().back().text.size(), limits::log_entry_bytes + 20);
}

}  // namespace
}  // namespace texscope::test
