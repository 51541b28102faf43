davit_sources += files(
  'backend.cpp',
)
subdir('copy')
subdir('random')
