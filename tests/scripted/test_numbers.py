"""Numbers in files and comments, as people save and type them."""
import numpy as np
from numpy.testing import assert_array_equal

from harness import Case

NUMBERS = [0.25, -0.5, 1.5, 20]


class Numbers(Case):
    def table(self, contents):
        kernel = self.kernel("surf2Dwrite(taps[x], out, x * 4, y);", preamble="__constant__ float taps[4];\n")
        return kernel, "--size", "4x1", "--format", "r32f", "--set", f"taps=@{self.write('taps', contents)}"

    def test_a_table_reads_the_same_however_it_was_saved(self):
        for contents in [np.array(NUMBERS), "0.25,-0.5\n1.5,20\n", "\ufeff# taps\r\n0.25f, -0.5\r\n1.5 2e1\r\n", "0,25\t-0,5\n1,5\t20\n", "0,25;-0,5\r\n1,5;20",
                         '"0,25","-0,5"\n"1,5","20"\n', "left;right\n0,25;-0,5\n1,5;20\n", "Filter taps\n\nleft,right\n0.25,-0.5\n,\n1.5,20\n\n",
                         "0,25\n-0,5\n1,5\n20\n", "{0.25f, -0.5f,\n 1.5f, 20.f}", "const float taps[4] = {\n    0.25f, -0.5f,\n    1.5f, 20.f,\n};\n"]:
            with self.subTest(contents):
                assert_array_equal(self.output(*self.table(contents)).flat, NUMBERS)

    def test_what_is_unclear_names_its_cause(self):
        for contents, cause in [("1,,3", "empty cell"), ("1,(2)", "'(2)'"), ("#DIV/0!,2", "#DIV"), ("1 2 3 4 5", "holds 4"), ("1;2\nthree;4", "line 2"),
                                ("0,5;1.5", "1.5|0,5"), (",a\n0,0.5\n1,0.5\n", "row numbers"), ("about 0.5\n1\n2\n3", "title or a value"), ("\u22120.5\n1\n2\n3", "line 1"),
                                ("0,25, 0,5", "decimal comma"), ("1 000,5;2", "thousands"), ("1\t\t3", "empty cell"), ("1.5\n2,5", "decimal mark"),
                                ("1 2".encode("utf-16"), "UTF-8")]:
            with self.subTest(contents):
                self.assertRegex(self.refusal(*self.table(contents)), cause.replace("(", r"\(").replace(")", r"\)"))

    def test_a_pointers_table_of_one_pair_holds_two_numbers(self):
        kernel = self.write("k.cu", "__global__ void k(cudaSurfaceObject_t out, const float* taps) { surf2Dwrite(taps[threadIdx.x], out, threadIdx.x * 4, 0); }")
        words = kernel, "--size", "2x1", "--block", "2x1", "--format", "r32f", "--set"
        assert_array_equal(self.output(*words, "taps=@" + str(self.write("pair.csv", "1,2\n"))).flat, [1, 2])
        self.assertIn("decimal comma", self.refusal(*words, "taps=@" + str(self.write("pairs.csv", "1,2\n3,4\n"))))

    def test_a_default_in_a_comment_may_have_a_decimal_comma(self):
        kernel = self.write("k.cu", "__global__ void k(cudaSurfaceObject_t out,\n float gain /* 0..2,5 = 1,5 */) { surf2Dwrite(gain, out, 0, 0); }")
        self.assertEqual(self.output(kernel, "--size", "1x1", "--block", "1x1", "--format", "r32f").item(), 1.5)
