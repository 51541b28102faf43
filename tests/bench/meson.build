# Benchmarks in C or C++, each printing its rows as harness.py describes. Those in Python need no
# entry: run.py finds them.
native_benchmarks = have_cuda ? ['bench_calls.cpp', 'bench_crossing.cpp', 'bench_launch.cpp'] : []

foreach source : native_benchmarks
  name = fs.stem(source)
  benchmark(
    name,
    executable(name, source, dependencies: [davit_dep, cuda_headers_dep, dependency('dl')]),
  )
endforeach
