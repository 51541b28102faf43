"""Runs a command with the library, its pkg-config file and the Python module on their paths."""

import argparse

from dev.support import builds, environment
from dev.support.project import call


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="./dev exec", description=__doc__)
    parser.add_argument("program")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    program = parser.parse_args(arguments[:1]).program
    folder = builds.build()
    return call([program, *arguments[1:]], builds.using(folder, environment.activated()))
