# What is installed beside the library, so that other builds find it.
prefix = get_option('prefix')
libdir = prefix / get_option('libdir')

install_subdir(meson.project_source_root() / 'include/davit', install_dir: get_option('includedir'))

# For languages that have no binding here.
install_data(
  meson.project_source_root() / 'bindings/ffi/davit_flat.h',
  meson.project_source_root() / 'bindings/ffi/davit.json',
  install_dir: get_option('datadir') / 'davit',
  install_tag: 'devel',
)

# The licence of data in the library, which must go wherever the library does. A wheel has it among
# its metadata.
install_data(
  meson.project_source_root() / 'NOTICE.txt',
  install_dir: get_option('datadir') / 'doc/davit',
  install_tag: 'doc',
)

# A program linked against a private prefix must find the library with no LD_LIBRARY_PATH.
loader_knows_prefix = on_windows or prefix == '/usr'
import('pkgconfig').generate(
  libraries: [davit_lib, loader_knows_prefix ? [] : '-Wl,-rpath,${libdir}'],
  name: 'davit',
  description: 'Tensors, formulas and random numbers, on a GPU or without one',
)

foreach name : ['davit-config.cmake', 'davit-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    format: 'cmake@',
    configuration: {
      'VERSION': meson.project_version(),
      'LIBRARY': fs.name(davit_lib.full_path()),
      'BINDIR': fs.relative_to(prefix / get_option('bindir'), libdir),
      'INCLUDEDIR': fs.relative_to(prefix / get_option('includedir'), libdir),
    },
    install_dir: get_option('libdir') / 'cmake/davit',
    install_tag: 'devel',
  )
endforeach

if prefix in ['/usr', '/usr/local'] and not meson.is_cross_build()
  meson.add_install_script('refresh_loader.py', skip_if_destdir: true)
endif

# The library as one object, which from_source.py makes an archive of. Linking the parts here fixes
# which copy of each inline function is kept: see lib/meson.build.
if host_machine.system() == 'linux'
  custom_target(
    input: davit_parts,
    output: 'davit.o',
    command: [
      cxx.cmd_array(), '-r', '-nostdlib', '-o', '@OUTPUT@',
      '-Wl,--force-group-allocation', '-Wl,--whole-archive', '@INPUT@',
    ],
  )
endif
