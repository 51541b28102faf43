davit_sources += files(
  'dlpack.cpp',
)
