if not have_pytest
  subdir_done()
endif

# The plain reimplementation builds on that of the stream.
stream_reference = meson.current_source_dir() / '../random'
env = python_env
env.prepend('PYTHONPATH', stream_reference)

foreach name : ['laws', 'hard_cases', 'categories', 'orders', 'sobol', 'specification', 'mutants', 'digests']
  test(
    'distributions-' + name.replace('_', '-'),
    python,
    args: [pytest_tap, files('test_@0@.py'.format(name))],
    suite: 'distributions',
    kwargs: pytest_options + {'env': env},
  )
endforeach

# The run above takes the widest instruction set that the processor has.
digest_runs = {}
foreach level : ['portable', 'avx2']
  if level in simd_levels
    env = python_env
    env.set('DAVIT_SIMD', level)
    digest_runs += {level: {'env': env, 'select': 'cpu', 'suite': [], 'needs': []}}
  endif
endforeach
if have_cuda
  env = stand_in_env
  env.set('PYTHONDONTWRITEBYTECODE', '1')
  env.prepend('PYTHONPATH', python_path)
  digest_runs += {'stand-in': {'env': env, 'select': 'cuda', 'suite': ['stand-in'], 'needs': stand_in_targets}}
endif
foreach name, run : digest_runs
  test(
    'distributions-digests-' + name,
    python,
    args: [pytest_tap, files('test_digests.py'), '-k', run['select']],
    suite: ['distributions'] + run['suite'],
    kwargs: pytest_options + {'env': run['env'], 'depends': [davit_python, run['needs']]},
  )
endforeach
