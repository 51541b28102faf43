unloading = executable(
  'unloading',
  'unloading.c',
  include_directories: public_includes,
  dependencies: [cmocka_dep, dlpack_dep, dependency('dl')],
)
test('unloading', unloading, args: davit_lib, protocol: 'tap', suite: ['conformance', 'abi'])

test(
  'surface',
  find_program('surface.py'),
  args: [
    davit_lib,
    meson.project_source_root() / 'include',
    sanitized ? '--sanitized' : [],
    '--',
    cc.cmd_array(),
  ],
  protocol: 'tap',
  suite: ['conformance', 'abi'],
  timeout: 120,
)
