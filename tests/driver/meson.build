subdir('absent')

stand_in_includes = include_directories('.')
stand_in_targets = []
stand_in_env = environment({'DAVIT_TEST_DRIVER': 'stand-in'})
stand_in_env.prepend('LD_LIBRARY_PATH', meson.current_build_dir())

if have_cuda
  stand_in_targets += shared_library(
    'cuda',
    'capture.cpp',
    'contexts.cpp',
    'control.cpp',
    'devices.cpp',
    'errors.cpp',
    'events.cpp',
    'gateway.cpp',
    'images.cpp',
    'kernels.cpp',
    'loader.cpp',
    'machine.cpp',
    'memory.cpp',
    'modules.cpp',
    'opengl.cpp',
    'pools.cpp',
    'schedule.cpp',
    'streams.cpp',
    'transfers.cpp',
    soversion: '1',
    gnu_symbol_visibility: 'inlineshidden',
    link_args: '-Wl,-z,nodelete',
    dependencies: [cuda_headers_dep, dependency('threads')],
  )
endif
