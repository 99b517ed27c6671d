"""Each built-in kernel against the same arithmetic in NumPy."""
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from harness import Case


def shifted(image, dx, dy, mode="edge"):
    reach = max(abs(dx), abs(dy))
    padded = np.pad(image, ((reach, reach), (reach, reach), (0, 0)), mode)
    return padded[reach + dy:reach + dy + image.shape[0], reach + dx:reach + dx + image.shape[1]]


def laplacian(image, mode):
    return sum(shifted(image, *d, mode) for d in [(-1, 0), (1, 0), (0, -1), (0, 1)]) - 4 * image


class Builtins(Case):
    def floats(self, channels=4):
        return self.random.random((21, 37, channels), np.float32)

    def apply(self, kernel, image, *words):
        return self.output("--kernel", kernel, "--input", self.write("in.npy", image), *words)

    def test_invert_in_each_kind_of_format(self):
        image = self.random.integers(0, 128, (21, 37, 1))
        for name, dtype, white in [("r8", "u1", 255), ("r16", "u2", 65535), ("r8_snorm", "i1", 127),
                                   ("r8i", "i1", 127), ("r32ui", "u4", 255), ("r16f", "f2", 1)]:
            assert_array_equal(self.apply("invert", image.astype(dtype), "--format", name), white - image, name)

    def test_copy_converts_to_another_output_format(self):
        image = self.random.integers(0, 256, (21, 37, 4), np.uint8)
        assert_array_equal(self.apply("copy", image, "--output-format", "rgba16"), image.astype("u2") * 257)

    def test_wide_copy_takes_the_ends_of_rows_too(self):
        for channels, dtype in [(1, "u1"), (4, "u1"), (4, "u2"), (4, "u4")]:
            image = self.random.integers(0, 256, (21, 301, channels)).astype(dtype)
            assert_array_equal(self.apply("wide-copy", image), image)

    def test_warp_turns_a_quarter(self):
        image = self.random.integers(0, 256, (32, 32, 4), np.uint8)
        turned = self.apply("warp", image, "--set", "angle=90", "--set", "zoom=1", "--filter", "point")
        assert_array_equal(turned, np.rot90(image, -1))

    def test_warp_shows_each_address_mode(self):
        image = self.floats()
        for mode, padding in dict(wrap="wrap", clamp="edge", mirror="symmetric", border="constant").items():
            scrolled = self.apply("warp", image, "--set", "angle=0", "--set", "zoom=1", "--filter", "point",
                                  "--set", f"scroll={5 / 37},{-3 / 21}", "--set", "time=1", "--set", "spin=0",
                                  "--address", mode)
            assert_array_equal(scrolled, shifted(image, 5, -3, padding), mode)

    def test_blur(self):
        image = self.floats()
        taps = [(dx, dy, np.exp(-(dx * dx + dy * dy) / 8)) for dx in range(-3, 4) for dy in range(-3, 4)]
        expected = sum(shifted(image, dx, dy) * weight for dx, dy, weight in taps) / sum(t[2] for t in taps)
        assert_allclose(self.apply("blur", image, "--set", "radius=3", "--set", "sigma=2"), expected, atol=1e-5)

    def test_sobel(self):
        image = self.floats(1)
        across = sum(k * (shifted(image, 1, d) - shifted(image, -1, d)) for d, k in [(-1, 1), (0, 2), (1, 1)])
        down = sum(k * (shifted(image, d, 1) - shifted(image, d, -1)) for d, k in [(-1, 1), (0, 2), (1, 1)])
        assert_allclose(self.apply("sobel", image, "--set", "gain=4"), np.hypot(across, down), atol=1e-5)

    def test_life_carries_a_glider_around_the_torus(self):
        world = np.zeros((9, 11, 1), np.uint8)
        world[[0, 1, 2, 2, 2], [1, 2, 0, 1, 2]] = 255
        assert_array_equal(self.apply("life", world, "--format", "r8ui", "--steps", 40), np.roll(world, (10, 10), (0, 1)))

    def test_heat(self):
        image = expected = self.floats()
        for _ in range(5):
            expected = expected + 0.2 * laplacian(expected, "edge")
        assert_allclose(self.apply("heat", image, "--set", "rate=0.2", "--steps", 5), expected, atol=1e-5)

    def test_gray_scott(self):
        image = self.floats(2)
        u, v = 1 - image[..., 1:] / 2, image[..., :1] / 2
        for _ in range(4):
            u, v = (u + 0.2 * laplacian(u, "wrap") - u * v * v + 0.037 * (1 - u),
                    v + 0.1 * laplacian(v, "wrap") + u * v * v - 0.097 * v)
        assert_allclose(self.apply("gray-scott", image, "--steps", 4), np.concatenate([v, 1 - u], 2), atol=1e-5)

    def test_wave(self):
        image = self.floats(2)
        level, speed = image[..., :1], image[..., 1:]
        for _ in range(4):
            speed = (speed + 0.3 * laplacian(level, "edge")) * 0.996
            level = level + speed
        assert_allclose(self.apply("wave", image, "--set", "rain=0", "--steps", 4), np.concatenate([level, speed], 2), atol=1e-5)
