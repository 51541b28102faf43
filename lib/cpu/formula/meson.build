davit_sources += files(
  'access.cpp',
  'actions.cpp',
  'blocks.cpp',
  'choices.cpp',
  'compiler.cpp',
  'draws.cpp',
  'prepare.cpp',
  'program.cpp',
  'reductions.cpp',
  'step_list.cpp',
)
simd_sources += files(
  'digits.cpp',
  'function_kernels.cpp',
  'operation_kernels.cpp',
  'order_kernels.cpp',
  'reduction_kernels.cpp',
  'sample_kernels.cpp',
  'sum_kernels.cpp',
)
