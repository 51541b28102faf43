if have_pytest
  env = python_env
  env.set('DAVIT_LIBRARY', davit_lib.full_path())
  test(
    'docs',
    python,
    args: [pytest_tap, files('test_docs.py')],
    suite: 'docs',
    kwargs: pytest_options + {'env': env},
  )
endif
