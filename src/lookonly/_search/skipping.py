"""Skips the blocks of a large file that hold no match.

All blocks pass through one buffer. A new one for each can double the cost, as the allocator hands its pages
back to the system. Mapping the file is no faster, and twice as slow where it is cached in small pages.
"""

from lookonly._core.limits import MB
from lookonly._core.simd import count_and_spoil
from lookonly._fs import File
from lookonly._fs.files import BLOCK, fill
from lookonly._search.literals import Literals

_LONGEST_SKIP = 128 * MB  # between two looks at the clock


def skip_blocks(file: File, literals: Literals, offset: int, counted_to: int) -> tuple[int, list[int]]:
    """Pass blocks from `offset` on while no literal begins in them, but never the last block.

    Returns:
        Where the first block not passed begins, and the line ends in each passed block from `counted_to` on.
    """
    counts: list[int] = []
    buffer = memoryview(bytearray(BLOCK + literals.longest))
    end = min(offset + _LONGEST_SKIP, file.size - len(buffer))
    while offset < end and fill(buffer, file, offset) and not literals.occur_in(buffer):
        if offset >= counted_to:
            counts.append(count_and_spoil(buffer[:BLOCK], b"\n"))
        offset += BLOCK
    return offset, counts
