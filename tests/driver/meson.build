subdir('absent')

stand_in_includes = include_directories('.')
stand_in_targets = []
stand_in_env = environment({'DAVIT_TEST_DRIVER': 'stand-in'})
stand_in_env.prepend('LD_LIBRARY_PATH', meson.current_build_dir())
