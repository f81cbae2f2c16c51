surefoot: 2
goal: open {record}, set Colour to {colour} and click Add to basket
url: http://127.0.0.1:45233/
variables:
  record: Gooseneck Kettle
  colour: Sage
program: |
  click("Reject all")
  click(inputs["record"])
  select("Colour", inputs["colour"])
  click("Add to basket", row=inputs["record"])
seen:
- call: click("Reject all")
  target:
    role: button
    name: Reject all
  optional: true
  effect:
    changes: true
- call: click(inputs["record"])
  target:
    role: link
    name: '{record}'
    record:
    - '{record}'
  intent: open {record}
  effect:
    url: /products/gooseneck-kettle
- call: select("Colour", inputs["colour"])
  target:
    role: combobox
    name: Colour
    attributes:
      id: colour
      name: colour
  intent: set Colour to {colour}
- call: click("Add to basket", row=inputs["record"])
  target:
    role: button
    name: Add to basket
    record:
    - '{record}'
    - A slow, steady pour for filter coffee. Holds 900 ml and works on any hob.
  intent: click Add to basket
  sends:
    Colour: '{colour}'
  effect:
    writes:
    - POST /products/gooseneck-kettle
    url: /basket
    says: '{record} was added to your basket.'
