"""Runs the main job, or with `c` or `python` that language's quick-start."""

import argparse

from dev.support import builds, environment, jobs
from dev.support.project import call


def main(arguments: list[str]) -> int:
    examples = jobs.examples(environment.PYTHON, environment.BUILDS / "default")
    parser = argparse.ArgumentParser(prog="./dev run", description=__doc__)
    parser.add_argument("example", nargs="?", default="main", choices=examples)
    example = parser.parse_args(arguments).example
    folder = builds.build(
        "default", "examples/c/quick-start" if example == "c" else "python-module"
    )
    return call(examples[example], builds.using(folder, environment.activated()))
