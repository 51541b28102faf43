"""Times Davit beside each peer that is installed, and prints the ratios."""

from dev.support import builds, environment, jobs
from dev.support.project import call


def main(arguments: list[str]) -> int:
    folder = builds.build()
    native = [entry["cmd"][0] for entry in builds.introspect(folder, "benchmarks")]
    command = jobs.benchmarks(environment.PYTHON, native, arguments)
    return call(command, builds.using(folder, environment.activated()))
