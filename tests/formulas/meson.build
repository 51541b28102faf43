if not have_pytest
  subdir_done()
endif

# The reference converts, and lays out its tensors, as that of the copies does.
formula_paths = [meson.current_source_dir() / '../copy', python_tests]

env = python_env
env.prepend('PYTHONPATH', formula_paths)
formula_runs = {'': {'env': env, 'select': '', 'suite': []}}
# The run above takes the widest instruction set that the processor has.
foreach level : ['portable', 'avx2']
  if level in simd_levels
    at_level = env
    at_level.set('DAVIT_SIMD', level)
    formula_runs += {'-' + level: {'env': at_level, 'select': 'cpu', 'suite': []}}
  endif
endforeach
if have_cuda
  env = stand_in_env
  env.set('PYTHONDONTWRITEBYTECODE', '1')
  env.prepend('PYTHONPATH', python_path, formula_paths)
  formula_runs += {'-stand-in': {'env': env, 'select': 'cuda', 'suite': ['stand-in']}}
endif

formula_tests = {
  'differential': files('test_differential.py'),
  'directed': files('test_draws.py', 'test_edges.py', 'test_limits.py', 'test_sums.py', 'test_text.py'),
}
foreach name, modules : formula_tests
  foreach suffix, run : formula_runs
    test(
      'formulas-' + name + suffix,
      python,
      args: [pytest_tap, modules, '-k', run['select']],
      suite: ['formulas'] + run['suite'],
      kwargs: pytest_options + {
        'env': run['env'],
        'depends': [davit_python, suffix == '-stand-in' ? stand_in_targets : []],
      },
    )
  endforeach
endforeach

if get_option('examples')
  env = formula_runs['']['env']
  env.set('DAVIT_FORMULAS_C', formulas_c.full_path())
  needs = [davit_python, formulas_c]
  if mpi_dep.found()
    env.set('DAVIT_MPI_PRICE', mpi_price.full_path())
    needs += mpi_price
  endif
  test(
    'formulas-examples',
    python,
    args: [pytest_tap, files('test_examples.py')],
    suite: ['formulas', 'examples'],
    kwargs: pytest_options + {'env': env, 'depends': needs},
  )
endif
