# The loader stops at the first driver on its path, and this one is no library.
configure_file(input: 'not_a_library.txt', output: on_windows ? 'nvcuda.dll' : 'libcuda.so.1', copy: true)

no_driver_env = environment({'DAVIT_TEST_DRIVER': 'absent'})
no_driver_env.prepend(driver_path_variable, meson.current_build_dir())
