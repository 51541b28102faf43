davit_sources += files(
  'backends.cpp',
  'context.cpp',
  'copy.cpp',
  'device.cpp',
  'diagnostics.cpp',
  'dlpack.cpp',
  'dtype.cpp',
  'error.cpp',
  'handle.cpp',
  'memory.cpp',
  'stream.cpp',
  'tensor.cpp',
  'threads.cpp',
  'view.cpp',
)
if fs.exists('random.cpp')
  davit_sources += files('random.cpp')
endif
