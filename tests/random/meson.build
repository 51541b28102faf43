test(
  'random-accuracy',
  executable('random-accuracy', 'accuracy.cpp', include_directories: public_includes),
  suite: ['random', 'exhaustive'],
  timeout: 300,
)

careless_args = cxx.get_supported_arguments('-O3', '-ffast-math', '-ffp-contract=fast')
# Without FMA there would be nothing to fuse. The tests may run on another machine, so not `native`.
if meson.can_run_host_binaries() and cxx.get_define('__FMA__', args: cxx.get_supported_arguments('-march=native')) != ''
  careless_args += '-mfma'
endif

random_programs = {
  'statistics': 'statistics.c',
  'formulas': 'formulas.cpp',
  'samplers': ['samplers.cpp', sampled_support],
}
foreach name, source : random_programs
  test(
    'random-' + name,
    executable(
      'random-' + name,
      [source, random_support],
      cpp_args: careless_args,
      include_directories: random_support_includes,
      dependencies: harness_dep,
    ),
    env: no_driver_env,
    protocol: 'tap',
    suite: 'random',
    timeout: 300,
  )
endforeach

if not have_pytest
  subdir_done()
endif

random_pytests = {'everywhere': pytest_options, 'reference': pytest_options}

if get_option('examples')
  env = python_env
  needs = [davit_python]
  if mpi_dep.found()
    env.set('DAVIT_MPI_SHARDS', mpi_shards.full_path())
    needs += mpi_shards
  endif
  random_pytests += {'mpi': pytest_options + {'env': env, 'depends': needs}}
endif

if have_cuda
  user_ptx = {}
  foreach name : ['user_kernels', 'user_samplers']
    user_ptx += {
      name: custom_target(
        input: name + '.cu',
        output: name + '.ptx',
        depfile: name + '.d',
        command: [
          nvcc, '-ptx', '-std=c++17', '--use_fast_math', '-arch=compute_@0@'.format(oldest_architecture),
          '-I', meson.project_source_root() / 'include',
          '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@',
        ],
        build_by_default: true,
      ),
    }
  endforeach
  env = python_env
  env.set('DAVIT_USER_KERNELS', user_ptx['user_kernels'].full_path())
  env.set('DAVIT_USER_SAMPLERS', user_ptx['user_samplers'].full_path())
  foreach name, ptx : {'user_kernels': 'user_kernels', 'everywhere': 'user_samplers'}
    random_pytests += {name: pytest_options + {'env': env, 'depends': [davit_python, user_ptx[ptx]]}}
  endforeach

  env = stand_in_env
  env.set('PYTHONDONTWRITEBYTECODE', '1')
  env.prepend('PYTHONPATH', python_path)
  env.set('DAVIT_USER_SAMPLERS', user_ptx['user_samplers'].full_path())
  test(
    'random-everywhere-stand-in',
    python,
    args: [pytest_tap, files('test_everywhere.py'), '-k', 'not cpu and not cuda:1'],
    suite: ['random', 'stand-in'],
    kwargs: pytest_options + {'env': env, 'depends': [davit_python, stand_in_targets, user_ptx['user_samplers']]},
  )
endif

foreach name, options : random_pytests
  test(
    'random-' + name.replace('_', '-'),
    python,
    args: [pytest_tap, files('test_@0@.py'.format(name))],
    suite: 'random',
    kwargs: options,
  )
endforeach
