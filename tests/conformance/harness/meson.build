harness_args = ['-D_GNU_SOURCE']
harness_includes = [include_directories('.'), stand_in_includes, public_includes]
if on_windows
  harness_includes += include_directories('for_windows')
endif
harness_needs = [cmocka_dep, dlpack_dep, arrow_dep, system_deps]

# For a program that links the library in its own way.
bare_harness_dep = declare_dependency(
  link_whole: static_library(
    'harness',
    'assertions.c',
    'fixtures.c',
    'foreign.c',
    'processes.c',
    'leaks.c',
    'runner.c',
    'sanitizers.c',
    system_folder + '.c',
    c_args: harness_args,
    include_directories: harness_includes,
    dependencies: harness_needs,
  ),
  compile_args: harness_args,
  link_args: on_windows ? '-static' : [],
  include_directories: harness_includes,
  dependencies: [harness_needs, cc.find_library('m')],
)
harness_dep = declare_dependency(dependencies: [bare_harness_dep, davit_dep])
