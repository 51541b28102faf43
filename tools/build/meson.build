# Finds what the library is built with: the headers of DLPack and Arrow, and the CUDA toolkit.

embed = find_program('embed.py')

# Packages of DLPack report 0.6 whatever they hold, so the header itself is asked.
dlpack_dep = dependency('dlpack', modules: ['dlpack::dlpack'], required: false, include_type: 'system')
if not dlpack_dep.found()
  dlpack_dep = declare_dependency()
endif
if not cxx.has_header_symbol('dlpack/dlpack.h', 'kDLFloat4_e2m1fn', dependencies: dlpack_dep)
  error('dlpack/dlpack.h 1.1 or later was not found. Add its prefix to CMAKE_PREFIX_PATH, or use ./dev.')
endif

# Only Arrow's C structs are used, so any copy of the header will do, and nothing is linked.
arrow_dep = dependency('arrow', method: 'pkg-config', required: false, include_type: 'system')
if arrow_dep.found()
  arrow_dep = arrow_dep.partial_dependency(compile_args: true, includes: true)
else
  arrow_dep = declare_dependency()
  python_with_arrow = import('python').find_installation('python3', modules: ['pyarrow'], required: false)
  if python_with_arrow.found()
    arrow_include = run_command(python_with_arrow, '-c', 'import pyarrow; print(pyarrow.get_include())', check: true)
    arrow_dep = declare_dependency(compile_args: ['-isystem', arrow_include.stdout().strip()])
  endif
endif
if not cxx.has_header_symbol('arrow/c/abi.h', 'ArrowDeviceArray', dependencies: arrow_dep)
  error('arrow/c/abi.h of Arrow 13 or later was not found. Install libarrow-dev or pyarrow, or use ./dev.')
endif

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
have_cuda = nvcc.found()
cuda_headers_dep = declare_dependency()
if have_cuda
  nvcc_version = run_command(nvcc, '--version', check: true).stdout().split('release ')[1].split(',')[0]
  if nvcc_version.version_compare('<12')
    error('nvcc is @0@, but 12 or later is needed. -Dcuda=disabled builds without it.'.format(nvcc_version))
  endif

  # nvcc knows where its toolkit keeps cuda.h; a distribution's is on the default path.
  nvcc_plan = run_command(nvcc, '--dryrun', '-E', '-x', 'cu', 'probe.cu', check: true).stderr()
  if nvcc_plan.contains('INCLUDES="-I')
    cuda_include = nvcc_plan.split('INCLUDES="-I')[1].split('"')[0]
    cuda_headers_dep = declare_dependency(compile_args: ['-isystem', cuda_include])
  endif

  known_architectures = []
  foreach code : run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
    known_architectures += code.replace('sm_', '')
  endforeach
  cuda_architectures = get_option('gpu_architectures')
  if cuda_architectures == ['all']
    cuda_architectures = known_architectures
  elif cuda_architectures == []
    error('gpu_architectures is empty. List compute capabilities such as 80,90, or say all.')
  endif

  nvcc_flags = ['-std=c++20', '-O3', '-Xfatbin', '-compress-all', '--threads', '0']
  if nvcc_version.version_compare('>=13')
    nvcc_flags += '--compress-mode=size'
  endif
  if get_option('werror')
    nvcc_flags += ['-Werror', 'all-warnings']
  endif
  oldest_architecture = 10000
  foreach architecture : cuda_architectures
    if architecture not in known_architectures
      error('gpu_architectures has @0@, but nvcc knows @1@.'.format(architecture, ', '.join(known_architectures)))
    endif
    nvcc_flags += '-gencode=arch=compute_@0@,code=sm_@0@'.format(architecture)
    if architecture.to_int() < oldest_architecture
      oldest_architecture = architecture.to_int()
    endif
  endforeach
  nvcc_flags += '-gencode=arch=compute_@0@,code=compute_@0@'.format(oldest_architecture)
endif
