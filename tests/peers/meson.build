if not have_pytest
  subdir_done()
endif

foreach name : ['streams', 'torch']
  test(
    'python-' + name,
    python,
    args: [pytest_tap, files('test_@0@.py'.format(name))],
    suite: 'peers',
    # Its races are timed, which other work on the GPU would upset.
    is_parallel: name != 'torch',
    kwargs: pytest_options,
  )
endforeach

if have_cuda
  env = stand_in_env
  env.prepend('PYTHONPATH', python_path)
  test(
    'python-streams-stand-in',
    python,
    args: [pytest_tap, files('test_streams.py')],
    suite: ['peers', 'stand-in'],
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
