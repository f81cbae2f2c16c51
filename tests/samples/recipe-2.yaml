# A recipe of version 2. Every later release must read it, so it is never edited.
surefoot: 2
goal: Log in as mara with {PASSWORD}, delete every customer called {first_name}, and say how many that was
url: https://office.example/
variables:
  first_name: Alice
secrets: [PASSWORD]
program: |
  log_in("mara", secret("PASSWORD"))
  namesakes = [row for row in rows("customers") if row["Name"].split()[0] == inputs["first_name"]]
  for row in namesakes:
      click("Delete", row=row)
  if not exists("Customers"):
      fail("The list has gone.")
  done(str(len(namesakes)))
seen:
- call: click("Delete", row=row)
  target: {role: button, name: Delete}
  effect:
    writes: [POST /remove]
