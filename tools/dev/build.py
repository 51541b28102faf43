"""Builds the library, the Python module, the examples and the tests."""

import argparse

from dev.support import builds


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="./dev build", description=__doc__)
    parser.add_argument("variant", nargs="?", default="default", choices=builds.VARIANTS)
    folder = builds.build(parser.parse_args(arguments).variant)
    print(f"Built in {folder}")
    return 0
