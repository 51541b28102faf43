subdir('harness')

# One program for each entry. A folder adds its own: conformance_sources += {'name': files(...)}
conformance_sources = {}
subdir('core')
subdir('completion')
subdir('copy')
subdir('random')
subdir('sampling')
subdir('formula')
subdir('exchange')
subdir('sparse')
subdir('kernels')
subdir('sharing')
subdir('graphs')
if not on_windows
  subdir('host')
endif

conformance_drivers = {'native': {}, 'no-driver': no_driver_env}
if have_cuda
  conformance_drivers += {'stand-in': stand_in_env}
endif

# A run with the machine's own driver is in `needs-driver` if it would otherwise repeat no-driver.
driver_suites = {'native': ['native', 'needs-driver'], 'no-driver': ['no-driver'], 'stand-in': ['stand-in']}

foreach name, sources : conformance_sources
  program = executable(
    'conformance-' + name,
    sources,
    dependencies: harness_dep,
  )
  foreach driver, env : conformance_drivers
    # One of its draws fills 4 GiB.
    is_large = name == 'random-layouts' and driver != 'stand-in'
    test(
      name + '-' + driver,
      program,
      env: env,
      # Meson puts these on the library path, so only the stand-in's run may name them.
      depends: driver == 'stand-in' ? stand_in_targets : [],
      protocol: 'tap',
      suite: ['conformance'] + driver_suites[driver] + (is_large ? ['large'] : []),
      # It waits for thousands of round trips, which other processes on a GPU slow many times over.
      kwargs: [name, driver] == ['completion', 'native'] ? runs_alone : {},
      timeout: 900,
    )
  endforeach
endforeach

if on_windows
  subdir('windows')
  subdir_done()
endif
subdir('abi')
subdir('info')
subdir('stand_in')
