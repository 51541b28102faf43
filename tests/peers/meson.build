if not have_pytest
  subdir_done()
endif

env = python_env
env.prepend('PYTHONPATH', python_tests)
options = pytest_options + {'env': env}
sharing = python_tests / 'sharing'
awaiting = sharing / 'test_awaiting.py'
foreach name, python_paths : {
  'python': [python_tests, '--ignore', sharing],
  'python-sharing': [sharing, '--ignore', awaiting],
  'python-awaiting': [awaiting],
}
  # Other processes on a GPU slow its many round trips past their limits.
  python_order = name == 'python-awaiting' ? runs_alone : {}
  test(name, python, args: [pytest_tap, python_paths], suite: 'python', kwargs: options + python_order)
endforeach

# One process for each, so that they run side by side and none sees another's context.
foreach name : ['cuda_core', 'cupy', 'graphs', 'jax', 'numba', 'processes', 'torch', 'torch_formulas', 'training']
  test('peer-' + name, python, args: [pytest_tap, files('test_@0@.py'.format(name))], suite: 'peers', kwargs: options)
endforeach

if have_cuda
  env = stand_in_env
  env.prepend('PYTHONPATH', python_path, python_tests)
  test(
    'python-stand-in',
    python,
    args: [pytest_tap, sharing],
    suite: ['python', 'stand-in'],
    kwargs: pytest_options + {'env': env, 'depends': [davit_python, stand_in_targets]},
  )
endif

if get_option('examples')
  env = python_env
  env.set('DAVIT_QUICK_START_C', quick_start_c.full_path())
  env.prepend('PKG_CONFIG_PATH', meson.project_build_root() / 'meson-uninstalled')
  test(
    'examples',
    python,
    args: [pytest_tap, files('test_examples.py')],
    suite: 'examples',
    kwargs: pytest_options + {'env': env, 'depends': [davit_python, quick_start_c]},
  )
endif
