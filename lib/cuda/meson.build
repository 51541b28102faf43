cuda_sources += files(
  'backend.cpp',
  'device.cpp',
  'driver.cpp',
  'engine.cpp',
  'graphics.cpp',
  'launch.cpp',
  'management.cpp',
  'memory.cpp',
  'queue.cpp',
  'scope.cpp',
  'staging.cpp',
  'transfer.cpp',
)
subdir('copy')
subdir('programs')
subdir('random')
