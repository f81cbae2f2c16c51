surefoot: 3
goal: List the kettles and their prices
url: https://shop.example/
alert_on_new_data: true
schedules:
- cron: '* * * * *'
program: |
  kettles = [row.cells for row in rows() if "Kettle" in row["name"]]
  done(data=[{"name": each["name"], "price": each["price"]} for each in kettles])
