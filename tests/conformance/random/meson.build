random_support = files('draws.c')
random_support_includes = include_directories('.')
conformance_sources += {
  'random-stream': random_support + files('stream.c'),
  'random-layouts': random_support + files('layouts.c'),
  'random-generators': random_support + files('generators.c'),
  'random-ranges': random_support + files('ranges.c'),
}
