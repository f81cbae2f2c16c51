"""What the shop sells, and to whom. Ids follow the order of these lists."""

# title | category | price | in stock
PRODUCTS = [
    row.split("|")
    for row in """\
Bevel Chisel 6 mm|Chisels|14.50|42
Bevel Chisel 12 mm|Chisels|16.25|37
Bevel Chisel 16 mm|Chisels|17.80|29
Mortise Chisel 6 mm|Chisels|24.00|11
Mortise Chisel 12 mm|Chisels|27.40|9
Dovetail Saw|Saws|48.00|16
Dovetail Saw Blade|Saws|12.75|64
Tenon Saw|Saws|56.50|13
Coping Saw|Saws|15.20|31
Coping Saw Blades|Saws|4.60|120
Block Plane|Planes|62.00|18
Block Plane Iron|Planes|19.90|26
Low Angle Block Plane|Planes|84.35|7
Jack Plane|Planes|139.00|5
Router Plane|Planes|112.00|0
Danish Oil 500 ml|Finishes|11.40|53
Danish Oil 1 litre|Finishes|19.30|34
Tung Oil 500 ml|Finishes|13.85|22
Beeswax Polish|Finishes|8.70|47
Shellac Flakes|Finishes|21.10|15
Bar Clamp 300 mm|Clamps|18.00|58
Bar Clamp 600 mm|Clamps|23.45|44
Sash Clamp 900 mm|Clamps|33.00|21
Spring Clamp|Clamps|2.95|210
Marking Gauge|Measuring|22.60|19
Marking Knife|Measuring|13.10|33
Try Square 150 mm|Measuring|17.00|28
Sliding Bevel|Measuring|15.90|24
Waterstone 1000 Grit|Sharpening|29.00|17
Waterstone 6000 Grit|Sharpening|41.50|12
Honing Guide|Sharpening|26.80|14
Leather Strop|Sharpening|18.40|23""".splitlines()
]
NAMES = """\
Ruth Calder,Owen Pryce,Owen Price,Anna Lindqvist,Hanna Lindqvist,Bilal Karim,Cora Whitby,Denis Moreau,
Denise Moreau,
Efua Mensah,Finn Doyle,Greta Vogel,Hiro Tanaka,Isla Munro,Jude Farrow,Kofi Boateng,Lena Sorel,Marco Conti,

Nia Howell,Otto Brandl,Petra Kolar,Ravi Menon,Sian Bevan,Theo Marlow,Una Tierney,Vera Stanek"""
PEOPLE = [name.split() for name in NAMES.split(",")]
SUPPLIERS = ["Alder Warehouse", "Northgate Tools", "Northgate Timber", "Penrose Abrasives", "Penrose Abrasives Ltd"]
# product id | author id | score | title | status (0 waiting, 1 approved, 2 rejected)
REVIEWS = [
    row.split("|")
    for row in """\
6|4|5|Cuts dead straight|0
8|5|4|Cuts dead straight|0
11|8|2|Sole needed flattening|1
11|9|5|Lives in my apron|1
16|12|1|Cheap watches at my site|0
16|14|4|Warm colour on oak|0
29|18|4|Dishes a little|1""".splitlines()
]
# name | code
VOUCHERS = [("Spring fair", "SPRING10"), ("Spring fair traders", "SPRING10T"), ("Evening class", "CLASS-7Q")]
# line 1 | town | postcode
ADDRESSES = [
    ("14 Mill Lane", "Ludlow", "SY8 1AZ"),
    ("41 Mill Lane", "Ludlow", "SY8 1BB"),
    ("Unit 3 Tannery Yard", "Hereford", "HR1 2JT"),
]
