"""Writes captures as docs/captures.md describes them, with whatever a test needs in them."""
import fcntl
import hashlib
import io
import json
import shutil
import struct

import numpy as np

POINT = dict(filter="point", address=["clamp"] * 3, read_mode="element", normalized=False)


class MadeCapture:
    """Until end(), it counts as being written."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "snapshots").mkdir(parents=True)
        self.log = (folder / "events.jsonl").open("w")
        fcntl.flock(self.log, fcntl.LOCK_EX)
        self.calls = self.launches = self.resources = self.stacks = 0
        self.handles = {}
        self.log.write(json.dumps(dict(texscope_capture=1, command=["./demo", "100%s ##x"], date="2025-01-01T00:00:00Z")) + "\n")
        self.log.flush()

    def event(self, kind, **keys):
        self.log.write(json.dumps(dict(event=kind, pid=7, **keys)) + "\n")

    def end(self, status=0):
        self.event("exit", status=status)
        self.log.close()
        return self.folder

    def source(self, name, text):
        (self.folder / "sources" / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / "sources" / name).write_text(text)

    def kernel(self, symbol, file, line, *parameters):
        self.event("kernel", symbol=symbol, file="/home/them/" + file, line=line, copy=file,
                   parameters=[dict(zip(("type", "name"), one.rsplit(" ", 1))) for one in parameters])

    def call(self, name, at=None, **keys):
        """Returns its number. `at` is a source file and a line."""
        if at:
            self.stacks += 1
            keys["stack"] = self.stacks
            self.event("stack", id=self.stacks, frames=[["/home/them/demo", "0x10"]])
            self.event("place", stack=self.stacks, file="/home/them/" + at[0], line=at[1], function="main", copy=at[0])
        self.calls += 1
        self.event("call", n=self.calls, thread=1, t=self.calls * 40, us=12, name=name, **keys)
        return self.calls

    def create(self, name, kind, **keys):
        self.resources += 1
        self.handles[self.resources] = self.resources if kind in ("texture", "surface") else 0x7f0000000000 + (self.resources << 32)
        self.call(name, creates=[dict(id=self.resources, kind=kind, handle=hex(self.handles[self.resources]), **keys)])
        return self.resources

    def array(self, texel, size, flags=2, levels=1):
        return self.create("cudaMalloc3DArray", "array", texel=texel, format=texel, size=[*size, 0, 0][:3], flags=flags, levels=levels)

    def memory(self, size, **keys):
        return self.create("cudaMalloc", "memory", bytes=size, **keys)

    def texture(self, target, **sampler):
        return self.create("cudaCreateTextureObject", "texture", target=target, sampler={**POINT, **sampler})

    def surface(self, target):
        return self.create("cudaCreateSurfaceObject", "surface", target=target)

    def handle(self, resource):
        return struct.pack("<Q", self.handles[resource])

    def snapshot(self, resource, texels, when="after", level=0):
        """Of the last call. Returns the file."""
        contents = io.BytesIO()
        np.save(contents, texels)
        name = hashlib.md5(contents.getvalue()).hexdigest()
        path = self.folder / "snapshots" / (name + ".npy")
        path.write_bytes(contents.getvalue())
        self.event("snapshot", call=self.calls, resource=resource, level=level, when=when, hash=name)
        return path

    def observed(self):
        self.event("outcome", call=self.calls, observed=True)
        return self.calls

    def upload(self, resource, texels, level=0):
        self.call("cudaMemcpy3D", copy=dict(to=dict(id=resource, level=level), bytes=texels.nbytes))
        self.snapshot(resource, texels, level=level)
        return self.observed()

    def launch(self, symbol, arguments, results=None, grid=(1, 1, 1), block=(16, 16, 1), at=None):
        """Arguments are bytes, ints or floats. Without `results`, by resource, it is not observed."""
        packed = [one if isinstance(one, bytes) else struct.pack("<f" if isinstance(one, float) else "<i", one) for one in arguments]
        pointers = [dict(arg=index, id=resource, offset=0) for index, one in enumerate(packed)
                    for resource, handle in self.handles.items() if handle >> 32 and self.handle(resource) in one]
        self.launches += 1
        self.call("cudaLaunchKernel", at, launch=dict(number=self.launches, kernel=symbol, grid=grid, block=block, args=[one.hex() for one in packed], pointers=pointers))
        if results is None:
            self.event("outcome", call=self.calls, unobserved="it is outside --launches")
            return self.calls
        for resource, texels in results.items():
            self.snapshot(resource, texels)
        return self.observed()


def thinned_copy(capture, folder, is_thinned):
    """As `trace` leaves it when its budget is full. `is_thinned` is asked about each snapshot event."""
    shutil.copytree(capture, folder)
    events = [json.loads(line) for line in (folder / "events.jsonl").read_text().splitlines()]
    snapshots = [event for event in events if event.get("event") == "snapshot"]
    hashes = {event["hash"] for event in snapshots} - {event["hash"] for event in snapshots if not is_thinned(event)}
    for name in hashes:
        (folder / f"snapshots/{name}.npy").unlink()
    with open(folder / "events.jsonl", "a") as log:
        print(json.dumps(dict(event="thinned", hashes=sorted(hashes))), file=log)
    return folder


def launches_of(capture):
    return [event["n"] for event in map(json.loads, (capture / "events.jsonl").read_text().splitlines()) if "launch" in event]
