import asyncio

from soak import soak


def test_a_short_soak_gets_only_right_replies(tmp_path):
    wrong, footprints = asyncio.run(soak(tmp_path.resolve() / "root", 160, cold_starts=1))
    assert wrong == []
    assert footprints[-1][1] < 60, "descriptors pile up"
