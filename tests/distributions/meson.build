if not have_pytest
  subdir_done()
endif

# The plain reimplementation builds on that of the stream.
stream_reference = meson.current_source_dir() / '../random'
env = python_env
env.prepend('PYTHONPATH', stream_reference)

foreach name : ['laws', 'mutants']
  test(
    'distributions-' + name.replace('_', '-'),
    python,
    args: [pytest_tap, files('test_@0@.py'.format(name))],
    suite: 'distributions',
    kwargs: pytest_options + {'env': env},
  )
endforeach
