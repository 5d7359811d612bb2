"""What a wheel holds besides the package. pyproject.toml has the rest, and says why this exists."""

from setuptools import find_namespace_packages, setup

BESIDE = {f"hermes_suite.{folder}": folder for folder in ("skills", "dashboard", "desktop")}

setup(
    packages=[
        *find_namespace_packages(include=["hermes_suite*"], exclude=["*.__pycache__"]),
        *BESIDE,
    ],
    package_dir=BESIDE,
    package_data={"": ["*"], "hermes_suite.skills": ["*/*"]},
)
