"""What one page answers, and what it must not. The pages and the questions are model-written."""

import pytest

from surefoot.extraction.answers.question import read_question
from surefoot.extraction.answers.reply import reply_on
from surefoot.extraction.choose import Unfit


def table(*lines):
    head, *rows = (line.split("|") for line in lines)
    cells = "".join("<tr>" + "".join(f"<td>{each}" for each in row) for row in rows)
    return "<table><tr>" + "".join(f"<th>{each}" for each in head) + cells + "</table>"


ORDERS = "<nav><a href=/c>Customers</a> <a href=/o>Orders</a></nav><h1>Orders</h1>" + table(
    "Order|Customer|Status|Total|Placed on|Gift|Courier",
    "A-101|Mara Quinn|Paid|£40.00|3 May 2031|Yes|Swift",
    "A-102|Bob Ash|Shipped|£1,250.00|9 May 2031|No|Swift",
    "A-103|Bobby Ash|Paid|£7.50|1 June 2031|No|",
    "A-104|Mara Quinn|On hold|£99.00|20 April 2031|Yes|Pigeon",
)
STAFF = "<h1>Staff directory</h1>" + table(
    "Name|Department|Job title|Email|Ext.|Office|Manager",
    "Ana Ruiz|Sales|Account lead|ana@x.example|201|Leeds|Tom Berg",
    "Tom Berg|Sales|Director|tom@x.example|202|York|",
    "Li Wei|Finance|Analyst|li@x.example|305|Leeds|Tom Berg",
)
STOCK = "<h1>Products</h1>" + table(
    "ID|Name|Category|Price|Stock|Weight",
    "1|Desk Lamp|Lighting|24.00|3|1.2 kg",
    "2|Desk Lamp Shade|Lighting|6.50|0|0.2 kg",
    "3|Floor Rug Pad|Textiles|80.00|12|4 kg",
    "4|Oak Stool|Furniture|45.00|2|3.1 kg",
)
SHOP = "<h1>Catalogue</h1>" + "".join(
    f"<div class=product><h3><a href=/p>{name}</a></h3><p>{price}</p><button>Add to basket</button></div>"
    for name, price in (("Glass kettle", "$31.00"), ("Steel kettle", "$19.50"), ("Tea strainer", "$4.00"))
)
RECORD = """<title>Invoice 2231</title><h1>Invoice 2231</h1><dl><dt>Due date<dd>4 July 2031<dt>Issued<dd>4 June 2031
<dt>Status<dd>Unpaid<dt>Height<dd>30 cm</dl><h2>Supplier</h2><p>Name: Orla Ltd</p><p>Phone: 555 0101</p>
<h2>Buyer</h2><p>Name: Kit Moss</p><p>Phone: 555 0199</p><label>Note <input value="Leave at door"></label>
<div><div>£310.00</div><div>Balance</div></div>"""
HOURS = "<h1>Library</h1><h2>Opening hours</h2>" + table(
    "Day|Opens|Closes", "Mon-Fri|09:00|19:00", "Saturday|10:00|16:00"
)
PROSE = """<h1>Harbour Museum</h1><p>The museum was founded in 1911. It has 14 galleries and 2 cafés.</p>
<h2>Tickets</h2><p>Adults pay £12, students £7 and children £4.</p><p>The late fee for audio guides is £3.</p>
<h2>Returns</h2><p>You can return gifts within 30 days.</p>
<h2>Contact</h2><p>For group bookings write to groups@x.example.</p><p>The press office is at press@x.example.</p>"""

ASKED = {
    "orders": (ORDERS, {
        "What is the status of order A-102?": "Shipped",
        "who placed A-103": "Bobby Ash",
        "When was order A-104 placed?": "20 April 2031",
        "How much was Bob Ash's order?": "£1,250.00",
        "Tell me the customer and total for A-101": "Customer: Mara Quinn; Total: £40.00",
        "Is order A-101 a gift?": "yes",
        "How many orders are there?": "4",
        "how many orders are on hold": "1",
        "How many paid orders does Mara Quinn have?": "1",
        "Count the orders that are not paid": "2",
        "How many orders are paid or shipped?": "3",
        "How many orders were placed in May 2031?": "2",
        "How many orders have a total over £50?": "2",
        "Which orders have no courier?": "A-103",
        "List the gift orders": "A-101, A-104",
        "Which order is the most recent?": "A-103",
        "Which customer has the order with the highest total?": "Bob Ash",
        "What is the sum of the totals of the paid orders?": "£47.50",
        "What is the status of order A-109?": None,
        "What is the status of Mara Quinn's order?": None,
        "Who approved order A-101?": None,
        "When was order A-102 delivered?": None,
        "How many orders are overdue?": None,
        "How many items are in order A-101?": None,
        "How many different customers are there?": None,
        "List all customers": None,
        "Which customer has the most orders?": None,
    }),
    "staff": (STAFF, {
        "What's Li Wei's email address?": "li@x.example",
        "what is ana ruiz's extension": "201",
        "Which department does Tom Berg work in?": "Sales",
        "Who is the manager of Li Wei?": "Tom Berg",
        "Who is the analyst?": "Li Wei",
        "Where is Ana based?": "Leeds",
        "Who works in Sales?": "Ana Ruiz, Tom Berg",
        "How many people work in the Leeds office?": "2",
        "List the emails of everyone in Finance": "li@x.example",
        "What is Li Wei's phone number?": None,
        "What is the email of Ana Ruiz's manager?": None,
        "What is Ana Berg's email?": None,
    }),
    "stock": (STOCK, {
        "How many Desk Lamps are in stock?": "3",
        "How much does the Oak Stool cost?": "45.00",
        "How heavy is the oak stool?": "3.1 kg",
        "What is the name of product 3?": "Floor Rug Pad",
        "How many products are out of stock?": "1",
        "How many products cost less than 30?": "2",
        "What is the cheapest product in the Lighting category?": "Desk Lamp Shade",
        "What is the highest price?": "80.00",
        "Which product has the lowest stock?": "Desk Lamp Shade",
        "What are the two most expensive products?": "Floor Rug Pad, Oak Stool",
        "What is the price of the Floor Rug?": None,
        "What is the height of the Oak Stool?": None,
        "What is the price of the Pine Stool?": None,
    }),
    "shop": (SHOP, {
        "How much is the tea strainer?": "$4.00",
        "What's the price of the cheapest kettle?": "$19.50",
        "what is the name of the first result": "Glass kettle",
        "How many products are there?": "3",
        "How much is the kettle?": None,
    }),
    "record": (RECORD, {
        "When is the invoice due?": "4 July 2031",
        "What is the status of invoice 2231?": "Unpaid",
        "What is the supplier's phone number?": "555 0101",
        "What's the balance?": "£310.00",
        "What does the note say?": "Leave at door",
        "What is the phone number?": None,
        "What is the status of invoice 2232?": None,
        "What is the payment date?": None,
        "What is the weight?": None,
    }),
    "hours": (HOURS, {
        "What time does the library close on Wednesdays?": "19:00",
        "When does it open on Saturday?": "10:00",
        "When does it open on Sunday?": None,
    }),
    "prose": (PROSE, {
        "When was the museum founded?": "The museum was founded in 1911.",
        "How many galleries does the museum have?": "It has 14 galleries",
        "How much is a student ticket?": "students £7",
        "How many days do I have to return a gift?": "You can return gifts within 30 days.",
        "What's the email for group bookings?": "For group bookings write to groups@x.example.",
        "What is the late fee for wheelchairs?": None,
        "How many toilets does the museum have?": None,
        "Who founded the museum?": None,
        "What is the email?": None,
    }),
}  # fmt: skip


def answer_to(question, snapshot):
    try:
        return reply_on(read_question(question), snapshot)[0].answer or "rows"
    except Unfit:
        return None


@pytest.mark.parametrize("name", ASKED)
async def test_answers(show, name):
    markup, expected = ASKED[name]
    snapshot = await show(markup)
    assert {question: answer_to(question, snapshot) for question in expected} == expected


async def test_a_list_has_the_columns_that_are_asked_for(show):
    reply, _ = reply_on(read_question("Give me the name and office of each person in Sales"), await show(STAFF))
    assert reply.data == [{"Name": "Ana Ruiz", "Office": "Leeds"}, {"Name": "Tom Berg", "Office": "York"}]


async def test_a_cell_that_spans_rows_counts_once_in_a_sum(page, site):
    table = "<table><tr><th>Parcel<th>Postage<tr><td>a<td rowspan=2>£5<tr><td>b<tr><td>c<td>£1</table>"
    assert (await page.run("What is the sum of the postage?", url=site.page("/", table))).answer == "£6"


async def test_a_sentence_that_only_mentions_the_thing_is_no_answer(page, site):
    url = site.page("/", "<p>Ask at the desk about the deadline.<p>The venue is the Old Mill.<p>Your seat is not held.")
    goals = ("What is the deadline?", "Get me a seat", "What is the venue?")
    assert [(await page.run(each, url=url)).answer for each in goals] == [None, None, "The venue is the Old Mill."]
