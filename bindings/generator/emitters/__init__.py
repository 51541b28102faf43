"""One module for each output. Each has `emit(api: Api) -> dict[Path, str]`."""

NOTICE = "Generated from include/davit by ./dev generate. Do not edit."
