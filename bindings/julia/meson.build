# The package needs no building. This only runs its tests, with each Julia that the option names.
old_library = shared_module('old_davit', 'test/old_library.c')
container = shared_module('container', 'test/container.c', dependencies: dependency('dl'))

julia_options = ['--startup-file=no', '--project=' + meson.current_source_dir()]
# Compiling is most of the time that the tests take.
julia_options += ['--optimize=0', '--compile=min']
julia_groups = {'calls': [], 'arithmetic': [], 'packages': [], 'loops': ['--compile=yes']}
# Meson's suffix for private folders, which a bundle leaves out. Julia adds its own after the colon.
julia_depot = meson.current_build_dir() / 'depot.p:'

julia_needs = [davit_lib, abi_facts, old_library, container]
if get_option('examples')
  julia_needs += [quick_start_c, option_pricer_c]
endif

julia_drivers = {'native': environment()}
if have_cuda
  julia_drivers += {'stand-in': stand_in_env}
endif

foreach name : get_option('julia')
  julia = find_program(name)
  parts = run_command(julia, '--version', check: true).stdout().split()[-1].split('.')
  label = 'julia-@0@.@1@'.format(parts[0], parts[1])
  foreach driver, driver_env : julia_drivers
    env = driver_env
    env.set('JULIA_DEPOT_PATH', julia_depot)
    env.set('DAVIT_LIBRARY', davit_lib.full_path())
    env.set('DAVIT_TEST_ABI_FACTS', abi_facts.full_path())
    env.set('DAVIT_TEST_OLD_LIBRARY', old_library.full_path())
    env.set('DAVIT_TEST_CONTAINER', container.full_path())
    if get_option('examples')
      env.set('DAVIT_TEST_C_EXAMPLES', fs.parent(quick_start_c.full_path()))
    endif
    foreach group, options : julia_groups
      test(
        '-'.join(label, group, driver),
        julia,
        args: [julia_options, options, '--threads=4', files('test/runtests.jl'), group],
        env: env,
        depends: [julia_needs, driver == 'stand-in' ? stand_in_targets : []],
        protocol: 'tap',
        suite: ['julia', label, driver],
        priority: long_priority,
        timeout: 900,
      )
    endforeach
  endforeach
endforeach

alias_target('julia-quick-start', davit_lib)
