subdir('c')
subdir('mpi')
