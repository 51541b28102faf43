"""Runs the main job, or the quick-start of a language."""

import argparse

from dev import languages
from dev.support import builds, environment, jobs, toolchains
from dev.support.project import call


def main(arguments: list[str]) -> int:
    examples = jobs.examples(environment.PYTHON, environment.BUILDS / "default")
    parser = argparse.ArgumentParser(prog="./dev run", description=__doc__)
    choices = [*examples, *toolchains.LANGUAGES]
    parser.add_argument("example", nargs="?", default="main", choices=choices)
    example = parser.parse_args(arguments).example
    if example in examples:
        target = "examples/c/quick-start" if example == "c" else "python-module"
        folder = builds.build("default", target)
        command = examples[example]
    else:
        language = languages.load(example)
        folder = builds.build("default", language.QUICK_START_TARGET, languages=[example])
        command = language.quick_start(folder)
    return call(command, builds.using(folder, environment.activated()))
