conformance_sources += {
  'formula': files(
    '../copy/shorthands.c',
    '../random/draws.c',
    'calls.c',
    'cpu.c',
    'gathers.c',
    'interface.c',
    'messages.c',
    'outs.c',
    'passes.c',
    'random.c',
  ),
}
