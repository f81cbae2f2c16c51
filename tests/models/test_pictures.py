import io
import random

from PIL import Image

from surefoot.models.pictures import coordinate_format_of, fitted


def png(image):
    image.save(out := io.BytesIO(), "PNG", compress_level=0 if image.mode == "RGB" else 1)
    return out.getvalue()


def test_a_picture_that_fits_is_left_alone():
    small = png(Image.new("L", (1280, 720)))
    assert (fitted(small).data, fitted(small).note) == (small, "")


def test_a_tall_picture_is_cut_and_says_so():
    picture = fitted(png(Image.new("L", (100, 20_000))))
    assert Image.open(io.BytesIO(picture.data)).size == (100, 7900) and "of 100 by 20000" in picture.note


def test_a_heavy_picture_is_compressed_at_the_same_size():
    picture = fitted(png(Image.frombytes("RGB", (1200, 1200), random.Random(0).randbytes(3 * 1200 * 1200))))
    assert (picture.media_type, Image.open(io.BytesIO(picture.data)).size) == ("image/jpeg", (1200, 1200))
    assert len(picture.data) < 3_700_000


def test_gemini_points_in_thousandths_with_y_first():
    assert coordinate_format_of("google:gemini-3.8-flash").pixels([500, 250], 1280, 720) == (320, 360)
    assert coordinate_format_of("openrouter:google/gemini-3.8-flash").pixels([0, 0, 1000, 500], 1280, 720) == (320, 360)
    assert coordinate_format_of("anthropic:claude-sonnet-5-5").pixels([500, 250], 1280, 720) == (500, 250)
