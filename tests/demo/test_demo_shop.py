import json
import re
import shlex
import signal
import subprocess
import sys
from http.cookiejar import CookieJar
from urllib.error import HTTPError, URLError
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest

from surefoot.demo import GOAL, Site, serve

KETTLE = "/products/gooseneck-kettle"
DETAILS = {"name": "Ada Lovelace", "email": "ada@example.com", "address": "12 Fern Lane", "delivery": "Express"}


def visitor(site):
    """A function that gets a path, or posts a form to it, and keeps its cookies."""
    opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))

    def visit(path, form=None):
        try:
            response = opener.open(urljoin(site.url, path), form and urlencode(form).encode())
        except HTTPError as refusal:
            response = refusal
        with response:
            return response.status, response.read().decode()

    return visit


@pytest.fixture
def site():
    with serve() as site:
        yield site


@pytest.fixture
def visit(site):
    return visitor(site)


def invalid_fields(page):
    return re.findall(r'name="(\w+)"[^>]*aria-invalid="true"', page)


def test_an_order_is_placed_once(site, visit):
    visit(KETTLE, {"colour": "Sage", "quantity": 2})
    _, confirmation = visit("/checkout", DETAILS)
    _, again = visit("/checkout", DETAILS)

    [order] = site.orders
    assert [(line.product.name, line.colour, line.quantity) for line in order.lines] == [
        ("Gooseneck Kettle", "Sage", 2)
    ]
    assert order.number in confirmation
    assert "£122.00" in confirmation
    assert "Your basket is empty" in again


@pytest.mark.parametrize(("field", "value"), [("name", " "), ("email", "ada@"), ("address", ""), ("delivery", "Owl")])
def test_checkout_names_the_bad_field_and_keeps_the_basket(site, visit, field, value):
    visit(KETTLE, {"colour": "Sage", "quantity": 1})
    status, page = visit("/checkout", DETAILS | {field: value})
    assert (status, invalid_fields(page), site.orders) == (422, [field], [])
    assert "Gooseneck Kettle" in visit("/basket")[1]


@pytest.mark.parametrize(
    ("field", "value"), [("quantity", "0"), ("quantity", "12"), ("quantity", "²"), ("colour", "x")]
)
def test_a_bad_choice_is_not_added(visit, field, value):
    status, page = visit(KETTLE, {"colour": "Sage", "quantity": 1} | {field: value})
    assert (status, invalid_fields(page)) == (422, [field])
    assert "Your basket is empty" in visit("/basket")[1]


def test_a_line_can_be_removed(visit):
    visit(KETTLE, {"colour": "Sage", "quantity": 1})
    visit(KETTLE, {"colour": "Clay", "quantity": 1})
    _, page = visit("/basket/remove", {"product": "gooseneck-kettle", "colour": "Sage"})
    assert "Clay" in page
    assert "Sage" not in page


def test_visitors_see_only_their_own_basket_and_orders(site, visit):
    other = visitor(site)
    visit(KETTLE, {"colour": "Sage", "quantity": 1})
    assert "Your basket is empty" in other("/basket")[1]
    visit("/checkout", DETAILS)
    assert other(f"/orders/{site.orders[0].number}")[0] == 404


def test_search_filters_and_escapes(visit):
    assert "3 products" in visit("/search?q=Kettles")[1]
    _, page = visit("/search?" + urlencode({"q": '"><i>$x'}))
    assert "No products found" in page
    assert "<i>" not in page


def test_everything_that_the_front_page_links_to_is_there(visit):
    paths = set(re.findall(r'(?:href|src)="([^"]+)"', visit("/")[1]))
    assert KETTLE in paths
    assert {path: visit(path)[0] for path in paths} == dict.fromkeys(paths, 200)
    assert visit("/products/none")[0] == 404


def test_the_shop_closes_with_its_block():
    with serve() as site:
        assert visitor(site)("/")[0] == 200
    with pytest.raises(URLError):
        visitor(site)("/")


@pytest.mark.skipif(sys.platform == "win32", reason="sends Ctrl-C as a signal")
def test_the_demo_buys_a_kettle_and_can_stay_open_for_the_command_that_it_printed():
    command = [sys.executable, "-m", "surefoot", "demo", "--json", "--stay"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as demo:
        try:
            printed = shlex.split(demo.stderr.readline())
            result = json.loads(demo.stdout.readline())
            assert any('click("Place order")' in line for line in demo.stderr)
            assert any("until Ctrl-C" in line for line in demo.stderr)
            assert "Gooseneck Kettle" in visitor(Site(printed[-1], []))("/")[1]
        finally:
            demo.send_signal(signal.SIGINT)
    assert printed[1:5] == ["surefoot", "run", GOAL, "--url"]
    assert (result["status"], demo.returncode) == ("done", 0) and "/orders/" in result["url"]
