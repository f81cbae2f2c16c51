surefoot: 3
goal: Put each product with "{word}" in its name in the basket
url: https://shop.example/
variables:
  word: Kettle
confirm: true
program: |
  names = [row["name"] for row in rows() if inputs["word"].lower() in row["name"].lower()]
  navigate("/basket")
  for name in [each for each in names if not exists(each)]:
      with change(f"Add {name} to the basket"):
          navigate("/")
          click(name)
          click("Add to basket")
