import base64
import io
import random
import re
import struct
import sys
import zlib

import pytest
from PIL import Image, ImageOps
from replies import failure, follow, header, labels, notes, texts
from samples.documents import pdf_of, picture_of, saved

KINDS = ["PNG", "JPEG", "GIF", "WebP", "BMP", "TIFF", "AVIF"]


@pytest.fixture
def look(kit, root):
    def read(data, **arguments):
        (root / "picture").write_bytes(data)
        reply = kit.read("picture", **arguments)
        picture = Image.open(io.BytesIO(reply.image.data))
        assert reply.image.mime_type == picture.get_format_mimetype()
        assert picture.format in ("PNG", "JPEG", "GIF", "WEBP")
        return header(reply), picture.convert("RGB"), reply.image.data

    return read


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_shown_whatever_its_name(look, kind):
    title, picture, _ = look(picture_of(kind))
    assert f"{kind} · 64×48" in title
    assert picture.getpixel((9, 9)) == pytest.approx((0, 128, 128), abs=3)


def test_a_picture_that_fits_is_sent_untouched(look):
    data = picture_of("JPEG")
    assert look(data)[2] == data


def test_a_large_picture_is_brought_within_both_limits(look):
    noise = Image.frombytes("RGB", (1700, 1400), random.Random(1).randbytes(1700 * 1400 * 3))
    title, picture, data = look(saved(noise, "BMP"))
    assert max(picture.size) <= 1568
    assert len(data) <= 1_000_000
    assert f"1700×1400 · shown at {picture.width}×{picture.height}" in title


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WebP", "TIFF"])
def test_a_photograph_is_turned_upright(look, kind):
    stored = Image.new("RGB", (80, 40), "white")
    stored.paste("black", (0, 0, 40, 40))
    tags = Image.Exif()
    tags[0x0112] = 6
    title, picture, _ = look(saved(stored, kind, exif=tags))
    assert "40×80" in title
    assert picture.size == (40, 80)
    assert picture.getpixel((20, 10))[0] < 20 < picture.getpixel((20, 70))[0]


@pytest.mark.parametrize(("ink", "paper"), [("black", (255, 255, 255)), ("white", (0, 0, 0))])
def test_transparency_is_backed_so_that_the_drawing_shows(look, ink, paper):
    drawing = Image.new("RGBA", (20, 20))
    drawing.paste(ink, (0, 0, 5, 5))
    title, picture, _ = look(saved(drawing, "PNG"))
    assert picture.getpixel((15, 15)) == paper
    assert "transparency" in title


def test_sixteen_bits_are_scaled_and_not_clipped(look):
    title, picture, _ = look(
        saved(Image.frombytes("I;16", (3, 1), struct.pack("<3H", 1000, 2000, 3000)), "TIFF")
    )
    assert [picture.getpixel((x, 0))[0] for x in range(3)] == pytest.approx([0, 127, 255], abs=1)
    assert "1000 to 3000" in title


@pytest.mark.parametrize(("kind", "noun"), [("TIFF", "page"), ("GIF", "frame")])
def test_pages_and_frames_are_parts(kit, look, kind, noun):
    data = picture_of(kind, save_all=True, append_images=[Image.new("RGB", (64, 48), "red")])
    assert f'part="{noun} 2"' in look(data)[0]
    assert labels(kit.outline("picture")) == [f"{noun} 1", f"{noun} 2"]
    assert look(data, part=f"{noun} 2")[1].getpixel((0, 0)) == (255, 0, 0)
    assert failure(kit, "read", path="picture", part="3").kind == "bad_argument"


def test_outline_gives_what_the_file_says_of_itself(kit, root):
    tags = Image.Exif()
    tags[0x010E] = "North pier"
    (root / "a.jpg").write_bytes(picture_of("JPEG", exif=tags))
    assert "description: North pier" in notes(kit.outline("a.jpg"))


def test_too_many_pixels_are_refused_from_the_header(kit, root):
    data = picture_of("PNG")
    chunk = b"IHDR" + struct.pack(">II", 10_001, 10_000) + data[24:29]
    (root / "a.png").write_bytes(data[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + data[33:])
    error = failure(kit, "read", path="a.png")
    assert error.kind == "too_large"
    assert "100 megapixels" in error.message


@pytest.mark.parametrize("kind", KINDS)
def test_a_truncated_picture_says_so(kit, root, kind):
    data = saved(Image.effect_mandelbrot((200, 200), (-2, -1, 1, 1), 50), kind)
    (root / "a").write_bytes(data[: len(data) // 2])
    assert "truncated" in failure(kit, "read", path="a").message


@pytest.mark.parametrize(
    "text", ["BMW sales rose in the spring", "RIFF is a container", "GIF89a is a signature"]
)
def test_text_that_opens_like_a_picture_is_text(kit, root, text):
    (root / "a.txt").write_text(text)
    assert texts(kit.read("a.txt")) == [text]


def test_a_bigtiff_is_a_picture(kit, root):
    (root / "a").write_bytes(picture_of("TIFF", big_tiff=True))
    assert "TIFF · 64×48" in kit.read("a")


def speckled(width, height):
    return Image.frombytes("1", (width, height), random.Random(1).randbytes(width * height // 8)).convert("L")


@pytest.mark.parametrize(
    "part",
    [
        "1000,400,2000,800",
        "region [1000, 400, 2000, 800]",
        "frame 1 1000,400,9999,9999",
        "1000x400+1000+400",
        "xywh=1000,400,1000,400",
        "50%,50%,100%,100%",
        "0.5,0.5,1,1",
        "bottom right",
    ],
)
def test_a_region_has_the_very_pixels_of_the_file(look, part):
    whole = speckled(2000, 800)
    title, picture, _ = look(saved(whole, "BMP"), part=part)
    assert picture.convert("L").tobytes() == whole.crop((1000, 400, 2000, 800)).tobytes()
    assert "left 1000, top 400, right 2000, bottom 800" in title


def test_a_shrunk_picture_names_a_region_that_is_not(look):
    data = saved(Image.new("L", (2000, 800)), "PNG")
    part = re.search(r'part="(.*?)"', look(data)[0])[1]
    assert look(data, part=part)[1].size == (1000, 400)


def test_a_region_counts_in_the_upright_picture(look):
    stored = Image.new("RGB", (80, 40), "white")
    stored.paste("black", (0, 0, 40, 40))
    tags = Image.Exif()
    tags[0x0112] = 6
    _, picture, _ = look(saved(stored, "JPEG", exif=tags), part="0,50,40,80")
    assert picture.size == (40, 30)
    assert picture.convert("L").getextrema()[0] > 200


@pytest.mark.parametrize("part", ["100,0,200,10", "30,30,10,10"])
def test_an_empty_region_is_refused_with_the_right_spelling(kit, root, part):
    (root / "a.png").write_bytes(picture_of("PNG"))
    assert "left, top, right and bottom" in failure(kit, "read", path="a.png", part=part).message


def test_footers_show_every_row_of_a_very_tall_picture(kit, root):
    whole = speckled(80, 4000)
    (root / "a.png").write_bytes(saved(whole, "PNG"))
    reached, pages = 0, follow(kit, "read", path="a.png")
    for page in pages:
        top, bottom = map(int, re.search(r"top (\d+), right 80, bottom (\d+)", header(page)).groups())
        assert top <= reached < bottom
        assert Image.open(io.BytesIO(page.image.data)).tobytes() == whole.crop((0, top, 80, bottom)).tobytes()
        reached = bottom
    assert reached == 4000
    assert labels(kit.outline("a.png")) == ["strip 1", "strip 2", "strip 3"]


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_region_of_a_pdf_page_is_that_of_its_picture_drawn_larger(look, rotation):
    def draw(canvas):
        canvas.setPageRotation(rotation)
        canvas.rect(100, 400, 60, 30, fill=True)

    title, whole, _ = look(data := pdf_of(draw), mode="image")
    assert f'part="page 1 0,0,{-(-whole.width // 2)},' in title
    left, top, right, bottom = ImageOps.invert(whole).getbbox()
    _, picture, _ = look(data, part=f"page 1 {left},{top},{2 * right - left},{2 * bottom - top}")
    assert max(picture.size) > 1500
    quarter = (0, 0, picture.width / 2, picture.height / 2)
    assert ImageOps.invert(picture).getbbox() == pytest.approx(quarter, abs=12)


# Stored as 128×64 with its left half black, and turned a quarter to the right. No decoder can write one.
HEIC = """
AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAaFtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAAAAAAADRpbG9j
AAAAAERAAAIAAQAAAAABxQABAAAAAAAAAB4AAgAAAAAB4wABAAAAAAAAACQAAAA4aWluZgAAAAAAAgAAABVpbmZlAgAAAAABAABodmMxAAAA
ABVpbmZlAgAAAQACAABFeGlmAAAAAA5waXRtAAAAAAABAAAA4GlwcnAAAADAaXBjbwAAAHhodmNDAQNwAAAAkAAAAAAAHvAA/P34+AAADwNg
AAEAGEABDAH//wNwAAADAJAAAAMAAAMAHroCQGEAAQArQgEBA3AAAAMAkAAAAwAAAwAeoBAgQWW6kkprm4CGgwIAAAMAMgAAAwACEGIAAQAH
RAHBcrAiQAAAABNjb2xybmNseAABAA0ABoAAAAAUaXNwZQAAAAAAAACAAAAAQAAAABBwaXhpAAAAAAMICAgAAAAJaXJvdAMAAAAYaXBtYQAA
AAAAAAABAAEFgQIDBIUAAAAaaXJlZgAAAAAAAAAOY2RzYwACAAEAAQAAAEptZGF0AAAAGigBr1j4gZJf//rn64D4sgqH8Je3lNW/EIpnAAAA
BkV4aWYAAE1NACoAAAAIAAEBEgADAAAAAQAGAAAAAAAA
"""


@pytest.mark.skipif(sys.version_info >= (3, 15), reason="the decoder has no wheel for this Python")
def test_heic_opens_upright_and_a_truncated_one_says_so(kit, look, root):
    title, picture, _ = look(data := base64.b64decode(HEIC))
    assert "HEIC · 64×128" in title
    assert picture.getpixel((30, 10))[0] < 20 < picture.getpixel((30, 120))[0]
    (root / "a.heic").write_bytes(data[:300])
    assert "truncated" in failure(kit, "read", path="a.heic").message
