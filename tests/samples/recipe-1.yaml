# A recipe of version 1. Every later release must read it, so it is never edited.
surefoot: 1
goal: Log in as mara with {PASSWORD} and add the customer {name}
url: https://office.example/
variables:
  name: Dan Reyes
  phone: 555-0101
secrets: [PASSWORD]
steps:
- action: fill
  target: {role: textbox, name: Username, attributes: {name: user}}
  text: mara
  login: true
- action: fill
  target: {role: textbox, name: Password, attributes: {name: password, type: password}}
  text: "{PASSWORD}"
  login: true
- action: click
  target: {role: button, name: Log in}
  login: true
- action: click
  target: {role: button, name: Reject all}
  optional: true
- if: text_contains={name}
  then:
  - action: note
    text: "{name} is there already"
  otherwise:
  - action: click
    target: {role: link, name: Add customer, attributes: {href: /new}}
    effect: {url: /new}
  - type "{name}" in Name
  - action: fill
    target: Phone
    text: "{phone}"
  - do: choose Sweden
  - action: check
    target: {role: checkbox, name: Newsletter}
    "on": true
  - action: click
    target: {role: button, name: Save}
    intent: save the customer
    sends: {Name: "{name}", Newsletter: true}
    effect:
      writes: [POST /add]
      says: Saved.
- action: greet
  who: "{name}"
