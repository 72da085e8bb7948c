"""Run by peer.py: Open Image Denoise on one thread, from Cycles' passes to output.raw.

It prints its CPU seconds. OIDN_PREFIX is where the library is installed. This is a process of its
own, since the library may need a newer C++ runtime than the one that numpy loads.
"""

import ctypes
import os
import sys
import time
from pathlib import Path

FLOAT3, CPU_DEVICE = 3, 1


def main() -> None:
    layout = [ctypes.c_size_t(int(n)) for n in (*sys.argv[1:], 0, 0, 0)]
    oidn = ctypes.CDLL(f"{os.environ['OIDN_PREFIX']}/lib/libOpenImageDenoise.so")
    oidn.oidnNewDevice.restype = oidn.oidnNewFilter.restype = ctypes.c_void_p
    device = ctypes.c_void_p(oidn.oidnNewDevice(CPU_DEVICE))
    oidn.oidnSetDeviceInt(device, b"numThreads", 1)
    oidn.oidnSetDeviceBool(device, b"setAffinity", False)
    oidn.oidnCommitDevice(device)
    network = ctypes.c_void_p(oidn.oidnNewFilter(device, b"RT"))
    passes = {name: Path(f"{name}.raw").read_bytes() for name in ("color", "albedo", "normal")}
    output = ctypes.create_string_buffer(len(passes["color"]))
    for name, image in [*passes.items(), ("output", output)]:
        oidn.oidnSetSharedFilterImage(network, name.encode(), image, FLOAT3, *layout)
    oidn.oidnSetFilterBool(network, b"hdr", True)
    # The better setting for the peer: 1.5 dB more on the room.
    oidn.oidnSetFilterBool(network, b"cleanAux", True)
    oidn.oidnCommitFilter(network)
    start = time.process_time()
    oidn.oidnExecuteFilter(network)
    seconds = time.process_time() - start
    message = ctypes.c_char_p()
    if oidn.oidnGetDeviceError(device, ctypes.byref(message)):
        sys.exit(f"Open Image Denoise: {message.value!r}")
    Path("output.raw").write_bytes(output.raw)
    print(seconds)


if __name__ == "__main__":
    main()
