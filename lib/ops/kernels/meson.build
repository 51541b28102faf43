davit_sources += files(
  'arguments.cpp',
  'module.cpp',
  'resource.cpp',
  'shape.cpp',
)
