"""Image files, written here byte by byte, and what texscope makes of them."""
import struct
import zlib

import numpy as np
from numpy.testing import assert_array_equal

from harness import Case


def png(rows, width, depth, colour, extra=()):
    def chunk(name, body):
        return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))

    header = struct.pack(">IIBBBBB", width, len(rows), depth, colour, 0, 0, 0)
    texels = zlib.compress(b"".join(b"\0" + bytes(row) for row in rows))
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*c) for c in [(b"IHDR", header), *extra, (b"IDAT", texels), (b"IEND", b"")])


def bmp(image):
    rows = b"".join(row[:, ::-1].tobytes().ljust((row.size + 3) // 4 * 4, b"\0") for row in image[::-1])
    return struct.pack("<2sIIIIiiHH24x", b"BM", 54 + len(rows), 0, 54, 40, image.shape[1], image.shape[0], 1, 24) + rows


def tga(image):
    return struct.pack("<2xB9xHHBB", 2, image.shape[1], image.shape[0], 24, 32) + image[..., ::-1].tobytes()


def jpeg(orientation):
    """Two by two flat blocks: 128, 192 above 64, 128."""
    def segment(marker, body):
        return bytes([255, marker]) + struct.pack(">H", len(body) + 2) + body

    exif = b"Exif\0\0II*\0" + struct.pack("<IHHHIII", 8, 1, 0x112, 3, 1, orientation, 0)
    # Two-bit codes for differences of 0, 4 and 5 bits, and a one-bit end of block. A step is 8 levels.
    tables = segment(0xC4, bytes([0, 0, 3] + [0] * 14 + [0, 4, 5])) + segment(0xC4, bytes([16, 1] + [0] * 16))
    scan = int(("00" "0" "01" "1000" "0" "10" "01111" "0" "01" "1000" "0").ljust(32, "1"), 2).to_bytes(4, "big")
    return (b"\xff\xd8" + segment(0xE1, exif) + segment(0xDB, bytes([0] + [64] * 64)) + tables +
            segment(0xC0, struct.pack(">BHH4B", 8, 16, 16, 1, 1, 17, 0)) + segment(0xDA, bytes([1, 1, 0, 0, 63, 0])) + scan + b"\xff\xd9")


def two_part_exr():
    """One texel in each: 1.5 and 2.5."""
    def header(name):
        box = struct.pack("<4i", 0, 0, 0, 0)
        attributes = [(b"channels", b"chlist", b"Y\0" + struct.pack("<4i", 2, 0, 1, 1) + b"\0"), (b"compression", b"compression", b"\0"), (b"dataWindow", b"box2i", box),
                      (b"displayWindow", b"box2i", box), (b"lineOrder", b"lineOrder", b"\0"), (b"pixelAspectRatio", b"float", struct.pack("<f", 1)),
                      (b"screenWindowCenter", b"v2f", bytes(8)), (b"screenWindowWidth", b"float", struct.pack("<f", 1)), (b"name", b"string", name),
                      (b"type", b"string", b"scanlineimage"), (b"chunkCount", b"int", struct.pack("<i", 1))]
        return b"".join(key + b"\0" + kind + b"\0" + struct.pack("<i", len(value)) + value for key, kind, value in attributes) + b"\0"

    start = b"v/1\1" + struct.pack("<I", 0x1002) + header(b"left") + header(b"right") + b"\0"
    return start + struct.pack("<QQ", len(start) + 16, len(start) + 32) + struct.pack("<3if3if", 0, 0, 4, 1.5, 1, 0, 4, 2.5)


def with_alpha(image, opaque):
    return np.concatenate([image, np.full(image.shape[:2] + (1,), opaque, image.dtype)], 2)


class Files(Case):
    def load(self, contents, *words):
        # The name says nothing true about the contents.
        return self.output("--input", self.write("picture.jpg", contents), "--steps", 0, *words)

    def refused(self, contents, *words):
        return self.refusal("--input", self.write("picture.png", contents), "--steps", 0, *words)

    def colours(self):
        return self.random.integers(0, 256, (13, 11, 3), np.uint8)

    def test_eight_bit_colour(self):
        image = self.colours()
        for contents in [png([r.tobytes() for r in image], 11, 8, 2), bmp(image), tga(image),
                         b"P6 # a comment\n11 13\n255\n" + image.tobytes(),
                         "P3\r\n11 13\r\n255\r\n" + " ".join(map(str, image.flat))]:
            assert_array_equal(self.load(contents), with_alpha(image, 255))

    def test_png_depths_palettes_and_transparency(self):
        assert_array_equal(self.load(png([[0b00011011]], 4, 2, 0)).flat, [0, 85, 170, 255])
        assert_array_equal(self.load(png([[1, 2, 255, 254]], 1, 16, 4)).flat, [258, 258, 258, 65534])
        palette = [(b"PLTE", bytes(range(6))), (b"tRNS", b"\x80"), (b"gAMA", struct.pack(">I", 25000))]
        assert_array_equal(self.load(png([[0b10000000]], 2, 1, 3, palette)).flat, [3, 4, 5, 255, 0, 1, 2, 128])

    def test_jpeg_is_turned_upright(self):
        stored = np.array([[128, 192], [64, 128]])
        upright = [stored, stored[:, ::-1], np.rot90(stored, 2), stored[::-1], stored.T, np.rot90(stored, -1),
                   np.rot90(stored, 2).T, np.rot90(stored)]
        for orientation, expected in enumerate(upright, 1):
            assert_array_equal(self.load(jpeg(orientation))[4::8, 4::8, 0], expected, orientation)

    def test_deep_samples_are_kept_as_stored(self):
        assert_array_equal(self.load(b"P5 2 1 4095\n\x0f\xff\x01\x02").flat, [4095, 258])
        floats = self.random.normal(size=(3, 2, 3)).astype("f4")
        assert_array_equal(self.load(b"PF\n2 3\n1.0\n" + floats[::-1].astype(">f4").tobytes()), with_alpha(floats, 1))
        assert_array_equal(self.load(b"Pf\n2 3\n-1.0\n" + floats[::-1, :, 0].tobytes()), floats[..., :1])
        assert_array_equal(self.load(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x40\x20\x83").flat, [4, 2, 1, 1])

    def test_npy_of_every_type_and_order(self):
        image = self.random.integers(0, 100, (6, 5, 2))
        for dtype in ["u1", "i1", "<u2", ">i2", ">u4", "<i4", "<u8", ">i8", "<f2", ">f2", ">f4", "<f8", np.longdouble]:
            assert_array_equal(self.load(image.astype(dtype)), image, str(dtype))
        for form in [np.asfortranarray(image), image.transpose(2, 0, 1).copy(), image.transpose(2, 0, 1)[None], image[None]]:
            assert_array_equal(self.load(form), image)
        assert_array_equal(self.load(image[..., 0] > 50), (image[..., :1] > 50) * 255)

    def test_raw_dumps(self):
        image = self.random.random((4, 3, 2), np.float32)
        layout = ["--size", "3x4", "--format", "GL_RG32F"]
        assert_array_equal(self.load(image.tobytes(), *layout), image)
        padded = b"header" + b"".join(row.tobytes().ljust(32, b"x") for row in image)
        assert_array_equal(self.load(padded, *layout, "--pitch", 32, "--offset", 6), image)
        self.assertIn("ambiguous", self.refused(padded, *layout))

    def test_saved_files_read_back_bit_for_bit(self):
        for extension, dtype, channels in [("png", "u1", 4), ("png", "u2", 1), ("exr", "f2", 4), ("exr", "f4", 2),
                                           ("exr", "u4", 1), ("raw", "i2", 4)]:
            image = np.frombuffer(self.random.bytes(35 * channels * int(dtype[1])), dtype).reshape(5, 7, channels)
            report = self.report("run", "--input", self.write("in.npy", image), "--steps", 0, "--output", "saved." + extension)
            self.assertEqual([entry for entry in report["log"] if entry["severity"] != "note"], [])
            layout = ["--size", "7x5", "--format", "rgba16i"] if extension == "raw" else []
            self.assertEqual(self.load((self.folder / ("saved." + extension)).read_bytes(), *layout).tobytes(), image.tobytes())

    def test_losses_are_named(self):
        floats = self.write("in.npy", np.array([[0.5, 2.0, 1.0]], "f4"))
        for words, loss in [(["--format", "r8"], "2 values"), (["--output", "a.png"], "2 values"), (["--size", "2x2"], "resized")]:
            self.assertIn(loss, self.call("run", "--input", floats, "--steps", 0, *words).stderr)
        self.assertIn("1 value of 64 bits", self.call("run", self.write("in.npy", np.array([[0.1, 0.5]])), "--steps", 0).stderr)

    def test_truncated_files_are_refused(self):
        image = self.colours()
        self.report("run", "--input", "noise", "--size", "32x32", "--steps", 0, "--output", "a.exr")
        hdr = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 9 +X 8\n" + (b"\2\2\0\x08" + (b"\x08" + b"a" * 8) * 4) * 9
        for whole in [png([r.tobytes() for r in image], 11, 8, 2), bmp(image), tga(image), tga(image[:2, :2]), hdr, jpeg(1),
                      b"P6 11 13 255\n" + image.tobytes(), self.write("a.npy", image).read_bytes(), (self.folder / "a.exr").read_bytes()]:
            self.load(whole)
            self.assertIn("truncated", self.refused(whole[:len(whole) * 4 // 5]), whole[:8])

    def test_other_bad_files_get_their_cause(self):
        for contents, cause in [(b"", "empty"), (b"plain words", "--size and --format"), (b"PK\3\4...", "zip"),
                                (png([[0]], 100000, 8, 0), "too large"), (b"P5 32768 99999999999 255\n", "too large"),
                                (np.zeros((2, 3, 7, 7)), "ambiguous"), (np.zeros((2, 2), complex), "real number"),
                                (np.zeros((0, 2)), "empty")]:
            self.assertIn(cause, self.refused(contents))

    def test_a_failed_save_leaves_the_old_file(self):
        old = self.write("kept.npy", "old")
        self.report("run", "--kernel", self.kernel("nonsense;"), "--output", old, status=1)
        self.assertEqual(old.read_text(), "old")
        self.assertIn("No such file", self.refusal("--output", "missing/out.npy"))

    def test_what_is_left_out_of_a_file_is_named(self):
        frame = b"\x2c" + struct.pack("<4HB", 0, 0, 1, 1, 0) + b"\2\2\x44\1\0"
        gif = b"GIF89a" + struct.pack("<HH3B", 1, 1, 128, 0, 0) + b"\x10\x20\x30\0\0\0"
        for contents, words in [(gif + frame + b";", None), (gif + frame * 3 + b";", "1 frame of 3"), (png([[7]], 1, 8, 0, [(b"acTL", struct.pack(">II", 4, 0))]), "1 frame of 4"),
                                (b"P5 1 1 255\n\7" * 2, "several images"), (two_part_exr(), "2 parts")]:
            with self.subTest(contents[:6]):
                log = " ".join(entry["text"] for entry in self.report("run", "--input", self.write("picture", contents), "--steps", 0)["log"])
                self.assertRegex(log, words) if words else self.assertNotIn("frame", log)
        self.assertEqual(self.load(two_part_exr()).item(), 1.5)

    def test_a_comment_after_the_maximum_is_not_texels(self):
        assert_array_equal(self.load(b"P5 2 1 255# made by a scanner\n\7\x09").flat, [7, 9])
