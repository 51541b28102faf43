davit_sources += files(
  'distribution.cpp',
  'draw.cpp',
  'generator.cpp',
  'saved_state.cpp',
)
