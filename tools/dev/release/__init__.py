"""The slow checks of ./dev release-check. Each file has `check(work: Path) -> Tally`."""
