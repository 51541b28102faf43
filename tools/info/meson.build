davit_info = executable(
  'davit-info',
  'check.c',
  'json.c',
  'main.c',
  'survey.c',
  'table.c',
  dependencies: davit_dep,
  install: true,
  install_rpath: '$ORIGIN' / fs.relative_to(
    get_option('prefix') / get_option('libdir'),
    get_option('prefix') / get_option('bindir'),
  ),
)
