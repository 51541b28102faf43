conformance_sources += {
  'graphs': [
    kernel_support[2],
    files(
      '../copy/shorthands.c',
      '../formula/calls.c',
      '../kernels/support.c',
      '../random/draws.c',
      'captures.c',
      'checks.c',
      'equality.c',
      'generators.c',
      'jobs.c',
      'kernels.c',
      'lifetime.c',
      'memory.c',
      'ordering.c',
      'refusals.c',
      'replays.c',
      'results.c',
      'work.c',
    ),
  ],
}
