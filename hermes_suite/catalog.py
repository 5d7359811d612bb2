"""Everything that the suite offers. A new feature is one line here."""

from . import admin
from .core.suite import Suite
from .features.data.feature import DATA

SUITE = Suite(
    commands=(admin.status, admin.doctor, admin.on, admin.off, admin.demo),
    features=(DATA,),
)
