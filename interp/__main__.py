import sys

from interp.tools.cli import main

sys.exit(main())
