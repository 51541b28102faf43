conformance_sources += {
  'sparse': files('../copy/shorthands.c', 'checks.c', 'moves.c', 'samples.c'),
}
