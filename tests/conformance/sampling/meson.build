conformance_sources += {
  'sampling': files(
    '../copy/shorthands.c',
    '../formula/calls.c',
    '../random/draws.c',
    'categories.c',
    'headers.cpp',
    'permutations.c',
    'points.c',
    'same_bits.c',
    'support.c',
  ),
}
