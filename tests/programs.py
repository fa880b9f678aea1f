"""A test that lacks a program is skipped, except in CI."""

import os
import shutil

import pytest


def lack(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        lack(f"needs {', '.join(missing)}")
