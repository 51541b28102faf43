# These call the library's kernels for each instruction level, which it does not export.
math_dep = declare_dependency(
  compile_args: inlined_math_args,
  include_directories: davit_includes,
  dependencies: davit_static_dep,
)

test(
  'math-results',
  executable('math-results', 'results.cpp', dependencies: [bare_harness_dep, math_dep]),
  env: no_driver_env,
  protocol: 'tap',
  suite: 'math',
  timeout: 120,
)

if have_pytest
  math_evaluate = executable('math-evaluate', 'evaluate.cpp', dependencies: math_dep)
  env = python_env
  env.set('DAVIT_MATH_EVALUATE', math_evaluate.full_path())
  test(
    'math-hard-inputs',
    python,
    args: [pytest_tap, files('test_hard_inputs.py')],
    suite: 'math',
    kwargs: pytest_options + {'env': env, 'depends': [davit_python, math_evaluate]},
  )
endif

if not have_cuda or sanitized
  subdir_done()
endif

sweep_kernels = custom_target(
  input: 'sweep.cu',
  output: 'sweep.fatbin',
  depfile: 'sweep.d',
  command: [
    # The stand-in cannot read a compressed image.
    nvcc, '-fatbin', '--no-compress', '-std=c++20', '-arch=sm_@0@'.format(oldest_architecture),
    '-I', meson.project_source_root() / 'include',
    '-I', meson.project_source_root() / 'lib',
    '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@',
  ],
  build_by_default: true,
)
sweep_program = executable(
  'math-sweep',
  ['sweep.cpp', kernel_support],
  include_directories: kernel_support_includes,
  dependencies: [bare_harness_dep, math_dep],
)
foreach driver, driver_env : {'native': environment(), 'stand-in': stand_in_env}
  env = driver_env
  env.set('DAVIT_MATH_SWEEP', sweep_kernels.full_path())
  test(
    'math-sweep-' + driver,
    sweep_program,
    depends: [sweep_kernels] + (driver == 'stand-in' ? stand_in_targets : []),
    env: env,
    protocol: 'tap',
    suite: ['math', 'exhaustive', driver],
    timeout: 900,
  )
endforeach
