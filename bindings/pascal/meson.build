# For other folders:
#   pascal_command   a custom_target's command, to which fpc's options are added; give it a depfile
#   pascal_linked    the options that link to davit_lib; -dDAVIT_DYNAMIC loads it at run time
fpc = find_program('fpc')
pascal_command = [files('compile.py'), fpc, '@INPUT@', '@OUTPUT@', '@PRIVATE_DIR@', '@DEPFILE@']
pascal_command = [import('python').find_installation()] + pascal_command
pascal_linked = ['-Fl' + fs.parent(davit_lib.full_path())]

pascal_examples = {}
foreach name : ['quick_start', 'asian_option', 'data_pipeline', 'option_pricer', 'particles']
  program = name.replace('_', '-')
  example = custom_target(
    input: meson.project_source_root() / 'examples' / 'pascal' / name + '.dpr',
    output: program,
    depfile: program + '.d',
    command: [pascal_command, '-O2', '-dDAVIT_DYNAMIC'],
    # Not needed to compile it, but to run it.
    depends: davit_lib,
    build_by_default: true,
  )
  pascal_examples += {name: example}
endforeach

subdir('tests')
