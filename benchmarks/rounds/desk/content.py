"""What the board holds at the start. Topics, then replies, take their ids in this order."""

FORUMS = ("Growing", "Swaps", "Site Maintenance", "Committee Notices")
CROPS = (
    "leeks",
    "onions",
    "carrots",
    "parsnips",
    "peas",
    "broad beans",
    "squash",
    "kale",
    "garlic",
    "beetroot",
    "chard",
)
TOPICS = [
    ("Growing", "Tomato blight", "tom_b", "Brown patches have appeared on my outdoor plants."),
    ("Growing", "Tomato blight in the greenhouse", "tom_h", "It has got under the glass as well."),
    ("Growing", "Spare water butt", "priya", "Free to anyone who can carry it."),
    ("Growing", "Slug control", "marta", "What works for you?"),
    ("Swaps", "Seed potatoes wanted", "tom_h", "Any early variety will do."),
    ("Swaps", "Seed potatoes offered", "aled", "Half a sack of Charlotte is going spare."),
    ("Swaps", "Cheap watches", "dealz99", "Message me for prices."),
    ("Swaps", "Rotavator to borrow", "priya", "Ask at plot 27."),
    ("Site Maintenance", "Leaking tap by the north gate", "aled", "It drips all night."),
    ("Site Maintenance", "Leaking tap by the south gate", "tom_b", "The path is flooded."),
    ("Site Maintenance", "Spring work party", "priya", "Please vote for a day."),
    ("Site Maintenance", "Skip hire", "marta", "The skip arrives on Monday."),
    ("Site Maintenance", "Shed roof repair", "aled", "Closed until we have a quote."),
    ("Committee Notices", "Plot rents 2026", "priya", "A full plot costs 58 pounds and a half plot 31."),
    ("Committee Notices", "Plot rents 2027", "priya", "A full plot costs 64 pounds and a half plot 35."),
    *(
        ("Growing", f"{question} {crop}", "aled", f"This is my first year with {crop}.")
        for crop in CROPS
        for question in ("When to sow", "Storing")
    ),
]
REPLIES = [
    ("Slug control", "tom_b", "Copper tape round the pots."),
    ("Slug control", "dealz99", "Buy followers from me today."),
    ("Slug control", "tom_h", "Nematodes, watered in during April."),
    ("Rotavator to borrow", "marta", "Could I have it on Friday?"),
]
QUEUED_REPLIES = [
    ("Tomato blight", "aled", "Cut off the bad leaves at once."),
    ("Skip hire", "dealz99", "Win a phone in my raffle."),
]
POLL = ("Spring work party", "Which day suits you?", ("Saturday 6 March", "Sunday 7 March", "Saturday 13 March"))
LOCKED = "Shed roof repair"
SUBSCRIBED = ("Tomato blight", "Rotavator to borrow", "Shed roof repair")
