#!/usr/bin/env python
import os
import sys

from django.core.management import execute_from_command_line

from regen_core.errors import InputError

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evaluation.site.settings")
    try:
        execute_from_command_line(sys.argv)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
