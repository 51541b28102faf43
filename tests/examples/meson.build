# The examples that exist in every language. Each language has its programs or scripts, and may have
# an interpreter with its options, variables to set, and targets that it needs.
example_sources = meson.project_source_root() / 'examples'
example_runs = {'c': {'examples': [asian_option_c, data_pipeline_c]}}
if have_pytest
  example_runs += {
    'python': {
      'examples': files(example_sources / 'python/asian_option.py', example_sources / 'python/data_pipeline.py'),
      'interpreter': [python.full_path()],
      'variables': {'PYTHONPATH': python_path, 'PYTHONDONTWRITEBYTECODE': '1'},
      'needs': davit_python,
    },
  }
endif
if 'rust' in get_option('bindings')
  example_runs += {'rust': {'examples': [rust_examples[2], rust_examples[3]]}}
endif
if 'julia' in get_option('bindings')
  example_runs += {
    'julia': {
      'examples': files(example_sources / 'julia/asian_option.jl', example_sources / 'julia/data_pipeline.jl'),
      'interpreter': [find_program(get_option('julia')[0]).full_path(), julia_options],
      'variables': {'JULIA_DEPOT_PATH': julia_depot, 'DAVIT_LIBRARY': davit_lib.full_path()},
    },
  }
endif
if 'pascal' in get_option('bindings')
  example_runs += {
    'pascal': {
      'examples': [pascal_examples['asian_option'], pascal_examples['data_pipeline']],
      'variables': {'DAVIT_LIBRARY': davit_lib.full_path()},
    },
  }
endif

example_drivers = {'native': environment()}
if have_cuda
  example_drivers += {'stand-in': stand_in_env}
endif
foreach language, run : example_runs
  foreach driver, driver_env : example_drivers
    env = driver_env
    foreach name, value : run.get('variables', {})
      env.set(name, value)
    endforeach
    test(
      'examples-@0@-@1@'.format(language, driver),
      find_program('python3'),
      args: [files('same_lines.py'), run['examples'], '--', run.get('interpreter', [])],
      env: env,
      depends: [davit_lib, run.get('needs', []), driver == 'stand-in' ? stand_in_targets : []],
      protocol: 'tap',
      suite: ['examples', driver],
      timeout: 300,
    )
  endforeach
endforeach
