# A recipe of version 3. Every later release must read it, so it is never edited.
surefoot: 3
goal: Add {name} as a customer, unless that is one already
url: https://office.example/
variables:
  name: Dan Reyes
program: |
  if inputs["name"] not in [row["Name"] for row in rows("customers")]:
      click("Add customer")
      fill_form({"Name": inputs["name"]}, submit="Save")
seen:
- call: click("Add customer")
  target:
    role: link
    name: Add customer
    attributes: {href: /new}
    region: main
    under: Customers
  effect: {url: /new}
- call: 'fill_form({"Name": inputs["name"]}, submit="Save")'
  submit:
    role: button
    name: Save
    attributes: {id: go}
    region: main
  effect:
    writes: [POST /add]
lists:
- what: customers
  page: /
  columns: [Name, Email]
