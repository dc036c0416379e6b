"""Python runs this when it is given the folder, with the package beside it on its path."""

import sys

from pliant_post.cli import main

sys.exit(main(sys.argv[1:]))
