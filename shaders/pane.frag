// Draws a texture for the eye. The renderer puts #version and these switches in front, because
// software GL runs both sides of a branch:
//   SAMPLER, OTHER_SAMPLER   sampler2D, isampler2D or usampler2D
//   SRGB, OTHER_SRGB         the texture is sRGB, which texelFetch decodes
//   DIFFERENCE, EXACT        show how it differs from the other; both hold the same kind of integer
//   ONE_CHANNEL, ALPHA, ENCODE, FLAGS, MARKS, CHANGES, SURROUND, SMOOTH, ENLARGE

struct Window {  // the part of a texture that a GL texture holds
    ivec2 origin;
    ivec2 size;
    float per_texel;  // 1 / stride
};

uniform SAMPLER texels;
uniform OTHER_SAMPLER other_texels;
uniform usampler2D marks;
uniform Window texel_window, other_window, mark_window;

uniform ivec2 texture_size;
uniform ivec2 corner_texel;   // at the canvas's top left, apart from its fraction for precision
uniform vec2 corner_fraction;
uniform vec2 texels_per_pixel;
uniform ivec2 address_modes;  // as in cudaTextureAddressMode
uniform vec4 border;

uniform vec4 channel_mask;
uniform vec2 range;  // the black point, and 1 / (white - black)
uniform float alpha_scale;
uniform vec3 stops[5];
uniform vec2 flagged;  // whether to show non-finite and negative values
uniform vec3 backdrop;
uniform vec3 flag_colors[3];  // NaN, infinity, negative
uniform vec3 mark_colors[3];  // unwritten, conflict, hazard
uniform vec3 change_color;

out vec4 pixel;

bool holds(Window window, ivec2 at) {
    return all(greaterThanEqual(at, window.origin)) && all(lessThan(at, window.origin + window.size));
}

ivec2 place_in(Window window, ivec2 at) { return ivec2((vec2(at - window.origin) + 0.5) * window.per_texel); }

vec3 encode_srgb(vec3 linear) {
    return mix(linear * 12.92, 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, linear));
}

vec4 as_stored(vec4 fetched, bool is_srgb) {
    return is_srgb ? vec4(round(encode_srgb(fetched.rgb) * 255.0) / 255.0, fetched.a) : fetched;
}

vec3 through_map(float level) {
    vec3 color = stops[0];
    for (int i = 1; i < 5; ++i) color = mix(color, stops[i], clamp(level * 4.0 - float(i - 1), 0.0, 1.0));
    return color;
}

// -1 for the border.
int addressed(int index, int size, int mode) {
    if (index >= 0 && index < size) return index;
    if (mode == 3) return -1;
    if (mode == 1) return clamp(index, 0, size - 1);
    int period = mode == 0 ? size : 2 * size;
    int folded = index >= 0 ? index % period : period - 1 - (-1 - index) % period;
    return folded < size ? folded : period - 1 - folded;
}

vec3 shade(vec4 value) {
    value = mix(vec4(range.x), value, greaterThan(channel_mask, vec4(0.5)));
    vec4 level = clamp((value - range.x) * range.y, 0.0, 1.0);
    if (FLAGS) level = mix(level, vec4(0.0), isnan(value));
    if (ENCODE) level.rgb = encode_srgb(level.rgb);
    vec3 color = ONE_CHANNEL ? through_map(dot(level, channel_mask)) : level.rgb;
    if (ALPHA) {
        ivec2 square = ivec2(gl_FragCoord.xy) >> 3;
        color = mix(vec3(((square.x ^ square.y) & 1) == 0 ? 0.42 : 0.28), color, clamp(value.a * alpha_scale, 0.0, 1.0));
    }
    if (FLAGS) {
        if (flagged.y > 0.0 && dot(vec4(lessThan(value, vec4(0.0))), channel_mask) > 0.0) color = flag_colors[2];
        if (flagged.x > 0.0 && any(isinf(value))) color = flag_colors[1];
        if (flagged.x > 0.0 && any(isnan(value))) color = flag_colors[0];
    }
    return color;
}

vec3 shade_difference(ivec2 at) {
    if (!holds(other_window, at)) return backdrop;
#define A texelFetch(texels, place_in(texel_window, at), 0)
#define B texelFetch(other_texels, place_in(other_window, at), 0)
    vec4 a = as_stored(vec4(A), SRGB), b = as_stored(vec4(B), OTHER_SRGB);
#if EXACT
    vec4 gap = vec4(uvec4(max(A, B) - min(A, B)));
#else
    vec4 gap = mix(abs(a - b), vec4(0.0), equal(a, b));
    gap = mix(gap, vec4(1e38) * vec4(notEqual(isnan(a), isnan(b))), isnan(gap));
#endif
    gap = mix(vec4(0.0), gap, greaterThan(channel_mask, vec4(0.5)));
    float largest = max(max(gap.r, gap.g), max(gap.b, gap.a));
    // Any difference at all must show, however small beside the largest.
    return largest == 0.0 ? vec3(0.0) : through_map(0.2 + 0.8 * min(largest * range.y, 1.0));
}

vec3 color_at(vec2 position) {
    ivec2 at = corner_texel + ivec2(floor(corner_fraction + position * texels_per_pixel));
    float strength = 1.0;
    if (SURROUND) {
        ivec2 source = ivec2(addressed(at.x, texture_size.x, address_modes.x), addressed(at.y, texture_size.y, address_modes.y));
        if (source != at || min(at.x, at.y) < 0) strength = 0.5;
        if (min(source.x, source.y) < 0) return mix(backdrop, shade(border), strength);
        at = source;
    }
    if (!holds(texel_window, at)) return backdrop;
    vec3 color = DIFFERENCE ? shade_difference(at) : shade(as_stored(vec4(texelFetch(texels, place_in(texel_window, at), 0)), SRGB));
    if (MARKS && holds(mark_window, at)) {
        uint mark = texelFetch(marks, place_in(mark_window, at), 0).r;
        float hatch = (int(position.x + position.y) & 7) < 3 ? 0.9 : 0.4;
        for (int i = 0; i < 3; ++i) color = (mark >> i & 1u) != 0u ? mix(color, mark_colors[i], hatch) : color;
    }
    return mix(backdrop, color, strength);
}

bool changed_at(vec2 position) {
    ivec2 at = corner_texel + ivec2(floor(corner_fraction + position * texels_per_pixel));
    return holds(mark_window, at) && texelFetch(marks, place_in(mark_window, at), 0).r != 0u;
}

// An outline and sparse hatching, which leave the new values' colours to be seen.
vec3 with_changes(vec3 color, vec2 position) {
    float reach = texels_per_pixel.x < 0.125 ? 2.0 : 1.0;
    bvec4 around = bvec4(changed_at(position + vec2(reach, 0)), changed_at(position - vec2(reach, 0)),
                         changed_at(position + vec2(0, reach)), changed_at(position - vec2(0, reach)));
    // Zoomed out, a lone texel is made larger, and must not fall between two pixels' centres.
    bool here = changed_at(position) || (SMOOTH && (any(around) || changed_at(position + vec2(0.5, 0)) ||
                                                    changed_at(position + vec2(0, 0.5)) || changed_at(position + 0.5)));
    // A dark rim sets the outline off from a picture of its own colour.
    if (!here) return any(around) ? color * 0.35 : color;
    return mix(color, change_color, !all(around) ? 0.9 : (int(position.x + position.y) % 10 == 0 ? 0.45 : 0.0));
}

void main() {
    vec2 centre = gl_FragCoord.xy;
    // Zoomed out, four samples keep thin lines from breaking up.
    vec3 color = !SMOOTH ? color_at(centre)
                         : 0.25 * (color_at(centre + vec2(-0.125, -0.375)) + color_at(centre + vec2(0.375, -0.125)) +
                                   color_at(centre + vec2(0.125, 0.375)) + color_at(centre + vec2(-0.375, 0.125)));
    if (CHANGES) color = with_changes(color, centre);
    // Each texel within two pixels counts, up to a limit that keeps software GL usable.
    int reach = ENLARGE ? min(int(ceil(2.0 * texels_per_pixel.x * texel_window.per_texel)), 6) : -1;
    ivec2 middle = corner_texel + ivec2(floor(corner_fraction + centre * texels_per_pixel));
    for (int y = -reach; y <= reach; ++y) {
        for (int x = -reach; x <= reach; ++x) {
            ivec2 at = middle + ivec2(vec2(x, y) / texel_window.per_texel);
            if (!holds(texel_window, at)) continue;
            vec4 value = vec4(texelFetch(texels, place_in(texel_window, at), 0));
            value = mix(vec4(0.0), value, greaterThan(channel_mask, vec4(0.5)));
            if (any(isinf(value))) color = flag_colors[1];
            if (any(isnan(value))) color = flag_colors[0];
        }
    }
    pixel = vec4(color, 1.0);
}
