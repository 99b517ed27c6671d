"""Files that hold more than one picture."""
import struct
import zlib

import numpy as np
from numpy.testing import assert_array_equal

from harness import Case


def tiff(pages, order="<"):
    """Each page is one deflated strip."""
    data = bytearray((b"II" if order == "<" else b"MM") + struct.pack(order + "HI", 42, 0))
    link = 4
    for page in pages:
        page = np.atleast_3d(page)
        strip = zlib.compress(page.astype(page.dtype.newbyteorder(order)).tobytes())
        tags = {256: page.shape[1], 257: page.shape[0], 258: 8 * page.itemsize, 259: 8, 262: 2 if page.shape[2] > 1 else 1, 273: len(data),
                277: page.shape[2], 279: len(strip), 339: "uif".index(page.dtype.kind) + 1}
        data += strip + bytes(len(strip) % 2)
        struct.pack_into(order + "I", data, link, len(data))
        data += struct.pack(order + "H", len(tags)) + b"".join(struct.pack(order + "HHII", tag, 4, 1, value) for tag, value in tags.items())
        link = len(data)
        data += bytes(4)
    return bytes(data)


def dds(width, height, levels, texels, code=b"DX10", extended=(), depth=0, masks=(0,) * 5, caps=0):
    pixel_format = struct.pack("<II4s5I", 32, 4 if code else 0x40, code, *masks)
    return b"DDS " + struct.pack("<7I44x", 124, 0, height, width, 0, depth, levels) + pixel_format + struct.pack(f"<II12x{len(extended)}I", 0, caps, *extended) + texels


def ktx2(vk_format, size, levels, layers=0, faces=1, scheme=0):
    start, index = 80 + 24 * len(levels), b""
    for level in levels:
        index += struct.pack("<3Q", start, len(level), 0)
        start += len(level)
    return b"\xabKTX 20\xbb\r\n\x1a\n" + struct.pack("<9I32x", vk_format, 1, *size, layers, faces, len(levels), scheme) + index + b"".join(levels)


class VolumeFiles(Case):
    def load(self, name, contents, *words):
        """Level 0, and what the report says of the input."""
        report = self.report("run", self.write(name, contents), "--steps", 0, "--output", "o.npy", *words)
        return np.load(self.folder / "o.npy"), report["input"]

    def value_at(self, name, at, level):
        return self.report("sample", name, "--at=" + at, "--level", level)["samples"][0]["value"][0]

    def test_npy_in_every_order_of_axes(self):
        volume = self.random.random((5, 6, 7, 2), np.float32)
        for stored, kind in (volume, "3d"), (np.asfortranarray(volume), "3d"), (volume.transpose(3, 0, 1, 2), "3d"), (volume.transpose(0, 3, 1, 2), "layered"), (volume[None], "3d"):
            texels, shape = self.load("v.npy", stored)
            assert_array_equal(texels, volume)
            self.assertEqual((shape["kind"], shape["depth"], shape["size"]), (kind, 5, [7, 6]))
        assert_array_equal(self.load("v.npy", volume[..., 0].astype(">f8"))[0], volume[..., :1])
        self.assertIn("ambiguous", self.refusal(self.write("v.npy", np.zeros((2, 3, 7, 7)))))

    def test_a_few_slices_are_not_channels_if_slices_are_asked_for(self):
        layers = self.random.random((3, 10, 12), np.float32)
        self.assertEqual(self.load("l.npy", layers)[1]["format"], "rgba32f")
        for words in ["--kind", "layered"], ["--size", "12x10x3"]:
            assert_array_equal(self.load("l.npy", layers, *words)[0], layers[..., None])

    def test_npz(self):
        volume = self.random.integers(0, 255, (5, 6, 7, 1), np.uint8)
        np.savez_compressed(self.folder / "one.npz", head=volume)
        np.savez(self.folder / "two.npz", head=volume, mask=volume[0])
        one, two = (self.folder / "one.npz").read_bytes(), (self.folder / "two.npz").read_bytes()
        assert_array_equal(self.load("one.npz", one)[0], volume)
        assert_array_equal(self.load("two.npz", two, "--array", "mask")[0], volume[0])
        self.assertIn("choose from head, mask with --array", self.refusal("two.npz"))
        self.assertIn("cut short", self.refusal(self.write("cut.npz", one[:-30])))
        self.assertIn("damaged", self.refusal(self.write("bad.npz", two[:250] + bytes([two[250] ^ 1]) + two[251:]), "--array", "head"))

    def test_tiff_stacks_and_floats(self):
        for dtype, order in (np.uint16, "<"), (np.uint16, ">"), (np.float32, ">"), (np.int16, "<"):
            volume = (self.random.random((3, 6, 7, 1)) * 3000).astype(dtype)
            assert_array_equal(self.load("v.tif", tiff(volume, order))[0], volume)
        colour = self.random.integers(0, 255, (6, 7, 3), np.uint8)
        report = self.report("run", self.write("c.tif", tiff([colour, colour[:2, :2]])), "--steps", 0, "--output", "o.npy")
        assert_array_equal(np.load(self.folder / "o.npy"), np.dstack([colour, np.full((6, 7), 255)]))
        self.assertIn("left out 1 page", " ".join(entry["text"] for entry in report["log"]))
        self.assertIn("cut short", self.refusal(self.write("cut.tif", tiff(volume)[:-60])))

    def test_dds_keeps_faces_and_levels_apart(self):
        faces = [np.full(4 >> level << 2 >> level, 10 * face + level, np.float32) for face in range(6) for level in range(3)]
        whole = dds(4, 4, 3, np.concatenate(faces).tobytes(), extended=(41, 3, 4, 1, 0))
        texels, shape = self.load("c.dds", whole)
        self.assertEqual((texels[:, 3, 3, 0].tolist(), shape["kind"], shape["levels"]), ([0, 10, 20, 30, 40, 50], "cubemap", 3))
        self.assertEqual(self.value_at("c.dds", "0,-1,0", 2), 32)
        self.assertIn("truncated", self.refusal(self.write("cut.dds", whole[:-1])))
        self.assertIn("BC7", self.refusal(self.write("bc7.dds", dds(4, 4, 1, bytes(16), extended=(98, 3, 0, 1, 0)))))

    def test_a_saved_dds_holds_the_kind_the_format_and_every_level(self):
        for kind, size, texel in [("1d", "16x1", "r32f"), ("2d", "9x6", "srgb8_alpha8"), ("3d", "8x6x5", "r16"), ("1d-layered", "8x1x3", "rg8i"),
                                  ("layered", "6x5x3", "rgba32ui"), ("cubemap", "4x4x6", "r8"), ("cubemap-layered", "4x4x12", "rgba16f")]:
            made = self.report("run", "--input", "noise", "--kind", kind, "--size", size, "--format", texel, "--levels", 3, "--steps", 0, "--output", "a.dds")
            self.assertEqual(self.report("run", "a.dds", "--steps", 0, "--output", "b.dds")["input"], made["input"])
            self.assertEqual((self.folder / "a.dds").read_bytes(), (self.folder / "b.dds").read_bytes())

    def test_dds_of_older_writers(self):
        bgr = dds(1, 1, 1, bytes([1, 2, 3, 4, 5, 6]), code=b"", depth=2, masks=(24, 0xff0000, 0xff00, 0xff, 0), caps=0x200000)
        self.assertEqual(self.load("v.dds", bgr)[0].reshape(2, 4).tolist(), [[3, 2, 1, 255], [6, 5, 4, 255]])
        red_and_blue = struct.pack("<HHI", 0xf800, 0x001f, 0b0100)
        self.assertEqual(self.load("bc1.dds", dds(2, 1, 1, red_and_blue, code=b"DXT1"))[0].tolist(), [[[255, 0, 0, 255], [0, 0, 255, 255]]])
        two_ramps = struct.pack("<BB6sBB6s", 200, 10, b"\x08", 30, 20, b"\x01")
        self.assertEqual(self.load("bc5.dds", dds(2, 1, 1, two_ramps, code=b"ATI2"))[0].tolist(), [[[200, 20], [10, 30]]])

    def test_ktx2_with_layers_levels_and_compression(self):
        layers = self.random.random((3, 2, 4, 1), np.float32)
        levels = [layers.tobytes(), np.arange(6, dtype=np.float32).tobytes()]
        for scheme, stored in (0, levels), (3, [zlib.compress(level) for level in levels]):
            texels, shape = self.load("a.ktx2", ktx2(100, (4, 2, 0), stored, layers=3, scheme=scheme))
            assert_array_equal(texels, layers)
            self.assertEqual((shape["kind"], self.value_at("a.ktx2", "0.9,0.5,2", 1)), ("layered", 5))
        self.assertIn("Basis", self.refusal(self.write("b.ktx2", ktx2(0, (4, 4, 0), [bytes(16)]))))
        self.assertIn("truncated", self.refusal(self.write("cut.ktx2", ktx2(100, (4, 2, 0), levels, layers=3)[:-1])))

    def test_a_raw_volume(self):
        volume = self.random.integers(0, 65535, (3, 4, 5, 1), np.uint16)
        assert_array_equal(self.load("v.raw", volume.tobytes(), "--size", "5x4x3", "--format", "r16")[0], volume)
        self.assertIn("truncated", self.refusal("v.raw", "--size", "5x4x4", "--format", "r16"))

    def test_a_picture_of_a_volume_has_all_its_slices(self):
        volume = self.random.integers(0, 255, (5, 6, 7, 1), np.uint8)
        report = self.report("run", self.write("v.npy", volume), "--output", "v.png")
        self.assertIn("5 slices lie below each other", " ".join(entry["text"] for entry in report["log"]))
        assert_array_equal(self.output("v.png", "--steps", 0), volume.reshape(30, 7, 1))
        assert_array_equal(self.output("v.png", "--steps", 0, "--size", "7x6x5"), volume)
