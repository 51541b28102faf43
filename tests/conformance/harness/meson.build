harness_args = ['-D_GNU_SOURCE']
harness_includes = [include_directories('.'), stand_in_includes]
harness_needs = [davit_dep, cmocka_dep, dlpack_dep, dependency('dl'), dependency('threads')]

harness_dep = declare_dependency(
  link_whole: static_library(
    'harness',
    'assertions.c',
    'fixtures.c',
    'foreign.c',
    'fresh_process.c',
    'leaks.c',
    'runner.c',
    c_args: harness_args,
    include_directories: harness_includes,
    dependencies: harness_needs,
  ),
  compile_args: harness_args,
  include_directories: harness_includes,
  dependencies: [harness_needs, meson.get_compiler('c').find_library('m')],
)
