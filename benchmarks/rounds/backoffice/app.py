"""Assemble the Flask-AppBuilder application on the database in SITE_DIR."""

import logging
import os
import secrets

from backoffice.views import MENUS
from flask import Flask
from flask_appbuilder import AppBuilder
from flask_appbuilder.models.sqla.base import SQLA

OFFICE_RIGHTS = [
    ["Sales|Catalogue|Customers|Orders|Products|Suppliers|Labels", ".*"],
    ["UserDBModelView", "can_userinfo|userinfoedit"],
    ["UserInfoEditView", ".*"],
]

# Refusals are part of the round, and logging them would show its pages in the output.
logging.getLogger("flask_appbuilder").setLevel(logging.CRITICAL)

app = Flask(__name__)
app.config.update(
    APP_NAME="Larkfield Wholesale",
    SECRET_KEY=secrets.token_hex(),
    SQLALCHEMY_DATABASE_URI=f"sqlite:///{os.environ['SITE_DIR']}/site.db",
    FAB_ROLES={"Office": OFFICE_RIGHTS},
)
db = SQLA(app)
with app.app_context():
    builder = AppBuilder(app, db.session, update_perms=False)  # The one role is fixed above.
    for menu, views in MENUS.items():
        for view in views:
            builder.add_view(view, view.__name__, category=menu)
