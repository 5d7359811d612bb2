"""What Hermes imports when the plugin is installed as a folder."""

from .hermes_suite.plugin import register

__all__ = ["register"]
