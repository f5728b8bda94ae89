"""`python -m problems.cli` is the same as `unchoose`."""

from problems.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
