pascal_relay = custom_target(
  input: 'pascal_relay.dpr',
  output: 'libpascal_relay.so',
  depfile: 'pascal_relay.d',
  command: [pascal_command, '-Cg', '-dDAVIT_DYNAMIC'],
  build_by_default: true,
)

foreach driver, driver_env : julia_drivers
  env = driver_env
  env.set('JULIA_DEPOT_PATH', julia_depot)
  env.set('DAVIT_LIBRARY', davit_lib.full_path())
  test(
    'polyglot-' + driver,
    find_program(get_option('julia')[0]),
    args: [julia_options, files('relay.jl'), rust_relay, pascal_relay],
    env: env,
    depends: [davit_lib, driver == 'stand-in' ? stand_in_targets : []],
    protocol: 'tap',
    suite: ['polyglot', driver],
    timeout: 300,
  )
endforeach
