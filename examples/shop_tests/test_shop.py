"""Tests of the demo shop, as you would write them for your own site: pytest examples/shop_tests"""

import pytest

from surefoot.demo import serve
from surefoot.testing import assert_done, assert_refused


@pytest.fixture
def surefoot_options():
    with serve() as shop:
        yield {"url": shop.url}


def test_a_kettle_goes_into_the_basket(surefoot_page):
    goal = "open Gooseneck Kettle, set Colour to {colour} and click Add to basket"
    assert_done(surefoot_page.run(goal, variables={"colour": "Sage"}))
    assert_done(surefoot_page.do("navigate", url="/basket"))
    assert surefoot_page.find("Sage")


def test_an_order_needs_an_address(surefoot_page):
    assert_done(surefoot_page.act("click Reject all, then click Stoneware Mug, then click Add to basket"))
    assert_done(surefoot_page.do("navigate", url="/checkout"))
    assert_refused(surefoot_page.act("click Place order"))
