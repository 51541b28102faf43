davit_sources += files(
  'batch.cpp',
  'borrow.cpp',
  'copy.cpp',
  'copy_planning.cpp',
  'create.cpp',
  'route.cpp',
  'ties.cpp',
  'view.cpp',
)
subdir('random')
