robustness_drivers = {'no-driver': no_driver_env}
if have_cuda
  robustness_drivers += {'stand-in': stand_in_env}
endif

robustness_programs = {
  'robustness': executable(
    'failures',
    'allocator.cpp',
    'failures.c',
    'scenarios.c',
    dependencies: [bare_harness_dep, davit_static_dep],
  ),
  'threads': executable('threads', 'threads.c', dependencies: harness_dep),
}

foreach suite, program : robustness_programs
  foreach driver, env : robustness_drivers
    test(
      program.name() + '-' + driver,
      program,
      env: env,
      depends: driver == 'stand-in' ? stand_in_targets : [],
      protocol: 'tap',
      suite: [suite, driver],
      timeout: 900,
    )
  endforeach
endforeach

test(
  'limits',
  executable('limits', 'limits.c', dependencies: harness_dep),
  env: no_driver_env,
  protocol: 'tap',
  suite: 'robustness',
  timeout: 300,
)
