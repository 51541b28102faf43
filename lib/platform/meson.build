davit_sources += files(
  'files.cpp',
  'float_state.cpp',
  'machine.cpp',
  'pages.cpp',
  'process.cpp',
  'shared_library.cpp',
  'short_lock.cpp',
  'simd_level.cpp',
  'streaming_copy.cpp',
  'thread_pool.cpp',
)
