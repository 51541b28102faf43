davit_sources += files(
  'backend.cpp',
)
subdir('copy')
subdir('formula')
subdir('random')
