#!/usr/bin/env python3
"""Compare Gleaner with libgc and other allocators. See README.md for the method."""

import sys

if __name__ == "__main__":
    sys.dont_write_bytecode = True
    from driver.main import main

    sys.exit(main())
