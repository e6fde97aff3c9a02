"""Writes a bcryptprimitives.dll for Wine 8, which has none. No wheel built with Rust loads without it.

It holds no code. Its one export, ProcessPrng, is forwarded to RtlGenRandom, which takes the same arguments.
"""

import struct
import sys
from pathlib import Path

ADDRESS, SIZE = 0x1000, 0x200  # of the only section, in memory and on disk


def export_table():
    """The directory, its three arrays of one entry each, and their strings."""
    dll, name, target = b"bcryptprimitives.dll\0", b"ProcessPrng\0", b"advapi32.SystemFunction036\0"
    arrays, strings = ADDRESS + 40, ADDRESS + 50
    directory = struct.pack("<12x7I", strings, 1, 1, 1, arrays, arrays + 4, arrays + 8)
    entries = struct.pack("<IIH", strings + len(dll) + len(name), strings + len(dll), 0)
    return directory + entries + dll + name + target


def headers():
    dos = b"MZ".ljust(60, b"\0") + struct.pack("<I", 64)
    coff = b"PE\0\0" + struct.pack("<HH12xHH", 0x8664, 1, 240, 0x2022)  # x64, one section, a DLL
    layout = struct.pack("<H22xQIIH6xH6xII", 0x20B, 0x180000000, ADDRESS, SIZE, 6, 6, 2 * ADDRESS, SIZE)
    directories = struct.pack("<4xHH36xIII120x", 3, 0x160, 16, ADDRESS, SIZE)  # exports come first
    section = struct.pack("<8s4I12xI", b".edata", SIZE, ADDRESS, SIZE, SIZE, 0x40000040)
    return dos + coff + layout + directories + section


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(headers().ljust(SIZE, b"\0") + export_table().ljust(SIZE, b"\0"))
