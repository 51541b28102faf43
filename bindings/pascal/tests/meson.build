# Range, overflow and object checks, the heap tracer, and line numbers for its reports.
checks = ['-CroR', '-Sa', '-gh', '-gl']
# The compiler forgets its own FPC_OBJFPC once any unit has chosen another mode.
modes = {'delphi': ['-Mdelphi'], 'objfpc': ['-Mobjfpc', '-Sh', '-dIN_OBJFPC']}
loadings = {'linked': pascal_linked, 'dynamic': ['-dDAVIT_DYNAMIC']}
drivers = {'native': environment()}
if have_cuda
  drivers += {'stand-in': stand_in_env}
endif

# Meson 1.3 takes no custom target as a test's program.
launcher = find_program('env')

programs = {}
foreach mode, mode_options : modes
  foreach loading, options : loadings
    variant = mode + '-' + loading
    programs += {
      variant: custom_target(
        input: 'run_tests.dpr',
        output: variant,
        depfile: variant + '.d',
        command: [pascal_command, mode_options, checks, options],
        depends: davit_lib,
        build_by_default: true,
      ),
    }
    foreach driver, driver_env : drivers
      env = driver_env
      env.set('DAVIT_ABI_FACTS', abi_facts.full_path())
      test(
        'pascal-@0@-@1@'.format(variant, driver),
        launcher,
        args: programs[variant],
        env: env,
        depends: [davit_lib, abi_facts, driver == 'stand-in' ? stand_in_targets : []],
        protocol: 'tap',
        suite: ['pascal', driver],
        timeout: 120,
      )
    endforeach
  endforeach
endforeach

# Suites that need another machine than the stand-in's usual one.
machines = {'TComponentTests': 'identical,name=Größe', 'TOpenGLTests': 'gl=0', 'TTensorTests': 'basic_managed'}
foreach suite, machine : have_cuda ? machines : {}
  env = stand_in_env
  env.set('DAVIT_STAND_IN', machine)
  test(
    'pascal-stand-in-' + machine.split(',')[0].split('=')[0],
    launcher,
    args: [programs['delphi-dynamic'], suite],
    env: env,
    depends: [davit_lib, stand_in_targets],
    protocol: 'tap',
    suite: ['pascal', 'stand-in'],
  )
endforeach

if not have_pytest
  subdir_done()
endif

settings = {
  'PASCAL_BUILD': fs.parent(meson.current_build_dir()),
  'BUILT_LIBRARY': davit_lib.full_path(),
  'PROJECT_VERSION': meson.project_version(),
}
needed = [davit_lib, programs['delphi-linked']]
foreach name, example : pascal_examples
  needed += example
endforeach
if get_option('examples')
  settings += {'C_EXAMPLES': fs.parent(quick_start_c.full_path())}
  needed += [quick_start_c, option_pricer_c]
endif
foreach name, version : {'older': 'OLDER', 'newer': 'NEWER', 'partial': 'SAME'}
  needed += shared_module(
    name,
    'other_version.c',
    c_args: '-DVERSION=' + version,
    include_directories: public_includes,
  )
endforeach

compiling = ['package', 'emitter']
foreach driver, driver_env : drivers
  env = driver_env
  foreach name, value : settings
    env.set(name, value)
  endforeach
  # The generator needs libclang, which is with the tools.
  env.set('DAVIT_TEST_PYTHON', '')
  foreach name : driver == 'native' ? ['examples', 'programs'] + compiling : ['examples']
    test(
      'pascal-@0@-@1@'.format(name, driver),
      python,
      args: [pytest_tap, files('test_@0@.py'.format(name))],
      env: env,
      depends: [needed, driver == 'stand-in' ? stand_in_targets : []],
      protocol: 'tap',
      suite: ['pascal', name in compiling ? 'needs-compiler' : driver],
      # Each frame hands the GPU between OpenGL and CUDA, and other processes would get a turn too.
      kwargs: name == 'examples' and driver == 'native' ? runs_alone : {},
      timeout: 300,
    )
  endforeach
endforeach
