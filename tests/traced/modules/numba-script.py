# A Numba kernel that reads one element too far.
# needs: numba
import sys

import numpy as np
from numba import cuda


@cuda.jit(lineinfo=True)
def shift(source, target, step):
    i = cuda.grid(1)
    target[i] = source[i + step] * 1.5 + 0.25  # // here: buffer-out-of-bounds


source = cuda.to_device(np.arange(128, dtype=np.float32) / 7)
target = cuda.device_array_like(source)
shift[1, 128](source, target, 0 if "fixed" in sys.argv else 1)  # // here: launch
on_host = target.copy_to_host()
print(on_host.tobytes().hex())
shift[1, 128](on_host.copy(), on_host, 0)
print(on_host.tobytes().hex())
cuda.close()
