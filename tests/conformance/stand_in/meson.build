if have_cuda
  test(
    'stand-in-itself',
    executable('stand-in-itself', 'itself.c', dependencies: harness_dep),
    env: stand_in_env,
    depends: stand_in_targets,
    protocol: 'tap',
    suite: ['driver', 'stand-in'],
  )
endif
