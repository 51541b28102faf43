random_support = files('draws.c')
sampled_support = files('sampled.c')
random_support_includes = include_directories('.')
conformance_sources += {
  'random-stream': random_support + files('stream.c'),
  'random-layouts': random_support + files('layouts.c'),
  'random-generators': random_support + files('generators.c'),
  'random-ranges': random_support + files('ranges.c'),
  'random-distributions': random_support + sampled_support + files(
    '../copy/shorthands.c',
    '../formula/calls.c',
    'by_name.c',
    'sampled_values.c',
  ),
}
