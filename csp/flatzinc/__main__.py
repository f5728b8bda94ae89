import sys

from csp.flatzinc.command import main

if __name__ == "__main__":
    sys.exit(main())
