"""Makes a conda environment where no conda tool is installed: rattler_create.py PREFIX SPEC..."""

import asyncio
import os
import sys

import rattler


async def create(prefix: str, wanted: list[str]) -> None:
    print("Solving the environment", flush=True)
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], wanted, virtual_packages=machine)
    print(f"Installing {len(records)} packages", flush=True)
    await rattler.install(records, prefix, show_progress=True)


if __name__ == "__main__":
    asyncio.run(create(sys.argv[1], sys.argv[2:]))
    # Rattler's worker threads can crash an interpreter that shuts down around them.
    os._exit(0)
