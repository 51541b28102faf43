"""Times Davit beside each peer that is installed, and prints the ratios."""

from dev.support import builds, environment, jobs, toolchains
from dev.support.project import call


def main(arguments: list[str]) -> int:
    # A binding's benchmark is built on request, and then stays in the build.
    folder = builds.build(languages=set(arguments) & set(toolchains.LANGUAGES))
    native = [entry["cmd"][0] for entry in builds.introspect(folder, "benchmarks")]
    command = jobs.benchmarks(environment.PYTHON, native, arguments)
    return call(command, builds.using(folder, environment.activated()))
