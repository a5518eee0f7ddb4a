import sys

from interp.tools.cli import command

sys.exit(command())
