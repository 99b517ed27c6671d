// Draws the cases that record_kinds.cu tries: every kind of texture, with levels and gradients.
#pragma once

#include <cmath>

#include "sampler_cases.h"
#include "seeded_texels.h"

enum class Layout { line, plane, volume, lines, planes, cube, cubes, linear, pitched };
constexpr const char* layout_names[] = {
    "1d", "2d", "3d", "1d-layered", "layered", "cubemap", "cubemap-layered", "linear", "pitched"};
enum class Call { plain, level, gradients };
constexpr const char* call_names[] = {"plain", "level", "gradients"};

struct Fetch {
    float x, y, z;
    int layer;
    float level;
    float along_x[3], along_y[3];
};

struct KindCase : Case {
    Layout layout = Layout::plane;
    int depth = 1;  // slices, layers or faces
    int levels = 1;
    Call call = Call::plain;
    SeededFloats floats;
    std::vector<Fetch> fetches;

    bool is_cube() const { return layout == Layout::cube || layout == Layout::cubes; }
    bool is_layered() const {
        return layout == Layout::lines || layout == Layout::planes || layout == Layout::cubes;
    }
    bool has_rows() const {
        return layout != Layout::line && layout != Layout::lines && layout != Layout::linear;
    }
    bool is_array() const { return layout != Layout::linear && layout != Layout::pitched; }
};

class KindMaker : CaseMaker {
  public:
    KindMaker(std::uint32_t seed, int fetches) : CaseMaker(seed, fetches, false) {}

    /// 333 cases take each of the 37 formats through each kind.
    KindCase make(int number) {
        KindCase c;
        c.layout = static_cast<Layout>(number % 9);
        c.format = formats_[number % formats_.size()];
        c.special = below(6) == 0;
        c.seed = word();
        draw_size(c);
        draw_sampler(c);
        if (c.format.kind == Kind::floating) {
            const int highest = c.format.bits == 16 ? 30 : 254;
            const int spread = below(2) ? 3 : 14;
            c.floats = {
                c.special ? between(0, 1) * between(0, highest - spread) : (highest - spread) / 2,
                spread, c.special ? 12 : 0};
        }
        for (int i = 0; i < fetches_; ++i) c.fetches.push_back(draw_fetch(c));
        return c;
    }

  private:
    void draw_size(KindCase& c) {
        const int most = below(4) == 0 ? 40 : 9;
        c.width = between(1, most);
        c.height = c.is_cube() ? c.width : (c.has_rows() ? between(1, most) : 1);
        c.depth =
            (c.layout == Layout::volume ? between(1, most) : (c.is_layered() ? between(1, 3) : 1)) *
            (c.is_cube() ? 6 : 1);
        if (!c.is_cube() && below(8) == 0) {
            c.height = std::min(c.height, 3);
            c.depth = std::min(c.depth, 3);
            const int axis = below(c.layout == Layout::volume ? 3 : (c.has_rows() ? 2 : 1));
            c.width = std::min(c.width, 3);
            (axis == 0 ? c.width : (axis == 1 ? c.height : c.depth)) =
                between(100, c.layout == Layout::volume ? 16384 : 32768);
        }
        if (!c.is_array()) return;
        const int longest = std::max({c.width, c.height, c.layout == Layout::volume ? c.depth : 1});
        if (below(3) != 0)
            c.levels = below(2) ? std::ilogb(longest) + 1 : between(1, std::ilogb(longest) + 1);
        c.call = static_cast<Call>(std::min(below(4), 2));
    }

    void draw_sampler(KindCase& c) {
        cudaTextureDesc& sampler = c.sampler;
        const auto filter = [&] {
            return !c.format.is_integer() && below(4) != 0 ? cudaFilterModeLinear
                                                           : cudaFilterModePoint;
        };
        sampler.readMode =
            c.format.reads_normalized() ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
        sampler.sRGB = c.format.kind == Kind::srgb;
        if (c.layout == Layout::linear) return;
        sampler.filterMode = filter();
        sampler.mipmapFilterMode = filter();
        sampler.normalizedCoords = below(4) != 0;
        for (auto& mode : sampler.addressMode) mode = static_cast<cudaTextureAddressMode>(below(4));
        for (float& colour : sampler.borderColor) colour = static_cast<float>(below(1001)) / 1000;
        sampler.seamlessCubemap = c.is_cube() && below(2);
        sampler.disableTrilinearOptimization = below(2);
        sampler.maxAnisotropy = below(2) * below(21);
        const auto sometimes = [&](double low, double high, double usual) {
            return static_cast<float>(below(3) == 0 ? uniform(low, high) : usual);
        };
        sampler.mipmapLevelBias = c.special ? sometimes(-40, 40, 0) : sometimes(-2, 2, 0);
        sampler.minMipmapLevelClamp = sometimes(-0.5, c.levels - 1, 0);
        sampler.maxMipmapLevelClamp = sometimes(-0.5, c.levels, c.levels - 1);
    }

    float maybe_special(const KindCase& c, double value) {
        return c.special && below(16) == 0 ? cast_bits<float>(special_value(32))
                                           : static_cast<float>(value);
    }

    Fetch draw_fetch(const KindCase& c) {
        Case scaled = c;  // a mipmapped texture is normalized whatever it is told
        scaled.sampler.normalizedCoords |= c.levels > 1;
        Fetch fetch{coordinate(scaled, c.width), coordinate(scaled, c.height),
                    coordinate(scaled, c.depth)};
        if (c.is_cube()) {
            const double length = std::exp2(uniform(-4, 4));
            for (float* part : {&fetch.x, &fetch.y, &fetch.z})
                *part = maybe_special(
                    c, length * (below(4) == 0 ? between(-2, 2) / 2.0 : uniform(-1, 1)));
        }
        fetch.layer =
            between(-1, c.layout == Layout::linear ? c.width : c.depth / (c.is_cube() ? 6 : 1));
        // A level that undoes a large bias shows where the bias is limited.
        const double shift = below(2) ? 0 : -std::clamp<double>(c.sampler.mipmapLevelBias, -16, 16);
        fetch.level = maybe_special(
            c, below(4) == 0 ? between(0, 2 * c.levels) / 2.0 : shift + uniform(-1, c.levels));
        const double reach = std::exp2(
            uniform(-1, c.levels + (c.sampler.maxAnisotropy > 1 ? 2 : 0) - (c.is_cube() ? 1 : 0)));
        const int sides[] = {c.width, c.height, c.depth};
        for (int axis = 0; axis < 3; ++axis) {
            const double unit = c.is_cube()
                                    ? std::fmax(std::fmax(std::fabs(fetch.x), std::fabs(fetch.y)),
                                                std::fabs(fetch.z)) /
                                          c.width
                                    : (scaled.sampler.normalizedCoords ? 1.0 / sides[axis] : 1);
            for (float* gradient : {fetch.along_x, fetch.along_y})
                gradient[axis] =
                    maybe_special(c, below(4) == 0 ? 0 : unit * reach * uniform(-1, 1));
        }
        return fetch;
    }
};
