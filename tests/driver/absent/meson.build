# The loader stops at the first libcuda.so.1 on its path, and this one is no library.
configure_file(input: 'not_a_library.txt', output: 'libcuda.so.1', copy: true)

no_driver_env = environment({'DAVIT_TEST_DRIVER': 'absent'})
no_driver_env.prepend('LD_LIBRARY_PATH', meson.current_build_dir())
