mpi_dep = dependency('mpi', language: 'c', required: false, include_type: 'system')
if mpi_dep.found()
  mpi_shards = executable('shards', 'shards.c', dependencies: [davit_dep, mpi_dep])
  mpi_price = executable('price', 'price.c', dependencies: [davit_dep, mpi_dep])
endif
