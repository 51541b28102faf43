"""Prints the path of a file in an installed Python package, or nothing: locate.py PACKAGE PATH"""

import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    package, path = sys.argv[1:]
    found = importlib.util.find_spec(package)
    folders = found.submodule_search_locations if found else None
    candidates = (Path(folder, path) for folder in folders or [])
    print(next((candidate for candidate in candidates if candidate.exists()), ""))
