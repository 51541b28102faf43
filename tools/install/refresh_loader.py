#!/usr/bin/env python3
"""After an install into a system prefix, tells the loader of the new library."""

import os
import shutil
import subprocess

if __name__ == "__main__":
    ldconfig = shutil.which("ldconfig", path=f"{os.environ.get('PATH', '')}:/sbin:/usr/sbin")
    if ldconfig and os.geteuid() == 0:
        subprocess.run([ldconfig], check=True)
