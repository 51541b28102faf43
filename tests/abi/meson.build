struct_sizes = executable('struct-sizes', 'struct_sizes.c', dependencies: harness_dep)
test('struct-sizes', struct_sizes, protocol: 'tap', suite: ['conformance', 'abi', 'native'])

if have_pytest
  test(
    'abi-guard',
    python,
    args: [pytest_tap, files('test_guard.py')],
    suite: ['abi', 'needs-compiler'],
    kwargs: pytest_options,
  )
endif
