"""Assemble the Flask-Admin application on the database in SITE_DIR."""

import os
import secrets

from admin.models import db
from admin.views import VIEWS, Home
from flask import Flask
from flask_admin import Admin

app = Flask(__name__)
app.config.update(SECRET_KEY=secrets.token_hex(), SQLALCHEMY_DATABASE_URI=f"sqlite:///{os.environ['SITE_DIR']}/site.db")
db.init_app(app)
office = Admin(app, "Wrenfield Music School", index_view=Home(url="/admin"), template_mode="bootstrap4")
for view, model, name, menu in VIEWS:
    office.add_view(view(model, db.session, name=name, category=menu))
