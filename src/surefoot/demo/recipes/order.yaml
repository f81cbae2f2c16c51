surefoot: 3
goal: Order one {product} for {name}
url: https://shop.example/
variables:
  product: Gooseneck Kettle
  name: Ada Lovelace
  email: ada@example.com
  address: 12 Fern Lane, London
schedules:
- cron: 30 7 * * 1-5
  timezone: Europe/London
program: |
  with change(f"Order {inputs['product']} for {inputs['name']}", prove=False):
      click(inputs["product"])
      click("Add to basket")
      click("Checkout")
      details = {"Full name": inputs["name"], "Email": inputs["email"], "Address": inputs["address"]}
      fill_form(details, submit="Place order")
