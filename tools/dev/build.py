"""Builds the library, the Python module, the examples and the tests."""

import argparse

from dev.support import builds, mingw, toolchains


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="./dev build", description=__doc__)
    parser.add_argument(
        "variant", nargs="?", default="default", choices=[*builds.VARIANTS, "windows"]
    )
    parser.add_argument(
        "--with",
        dest="languages",
        action="append",
        default=[],
        choices=toolchains.LANGUAGES,
        help="this binding's tests and examples too, from now on",
    )
    options = parser.parse_args(arguments)
    if options.languages and options.variant != "default":
        parser.error("the bindings are part of the default build only")
    if options.variant == "windows":
        folder = mingw.build_for_users()
    else:
        folder = builds.build(options.variant, languages=options.languages)
    print(f"Built in {folder}")
    return 0
