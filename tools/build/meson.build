# Finds what the library is built with: the headers of DLPack and Arrow, and the CUDA toolkit.

embed = find_program('embed.py')
split_ptx = find_program('split_ptx.py')

# pip brings the headers and nvcc as Python packages, which serve where the system has none.
build_python = import('python').find_installation(required: false)
from_pip = {}
foreach name, place : {
  'dlpack': ['tvm_ffi', 'include'],
  'arrow': ['pyarrow', 'include'],
  'nvcc': ['nvidia', 'cu13/bin/nvcc'],
  'nvtx': ['nvidia', 'cu13/include'],
}
  path = build_python.found() ? run_command(build_python, 'locate.py', place, check: true).stdout().strip() : ''
  from_pip += {name: path == '' ? [] : [path]}
endforeach

# Packages of DLPack report 0.6 whatever they hold, so the header itself is asked. Of Arrow only the
# C structs are used, and nothing is linked.
header_deps = {}
foreach name, wanted : {
  'dlpack': {
    'header': 'dlpack/dlpack.h',
    'symbol': 'DLPackExchangeAPI',
    'advice': 'DLPack 1.3 or later is needed: add its prefix to CMAKE_PREFIX_PATH',
    'package': dependency('dlpack', modules: ['dlpack::dlpack'], required: false, include_type: 'system'),
  },
  'arrow': {
    'header': 'arrow/c/abi.h',
    'symbol': 'ArrowDeviceArray',
    'advice': 'Arrow 13 or later is needed: install libarrow-dev or pyarrow',
    'package': dependency('arrow', method: 'pkg-config', required: false, include_type: 'system'),
  },
}
  candidates = [declare_dependency()]
  if wanted['package'].found()
    candidates = [wanted['package'].partial_dependency(compile_args: true, includes: true)] + candidates
  endif
  foreach folder : from_pip[name]
    candidates += declare_dependency(compile_args: ['-isystem', folder])
  endforeach
  foreach candidate : candidates
    if cxx.has_header_symbol(wanted['header'], wanted['symbol'], dependencies: candidate)
      header_deps += {name: candidate}
      break
    endif
  endforeach
  if name not in header_deps
    error('@0@ was not found, or is too old. @1@, or use ./dev.'.format(wanted['header'], wanted['advice']))
  endif
endforeach
dlpack_dep = header_deps['dlpack']
arrow_dep = header_deps['arrow']

# The first nvcc that works, so that a distribution's old toolkit does not hide the one that pip fetched.
have_cuda = false
no_cuda_reason = get_option('cuda').disabled() ? 'it was turned off for this build' : 'nvcc was not found'
foreach name : get_option('cuda').disabled() ? [] : ['nvcc'] + from_pip['nvcc'] + ['/usr/local/cuda/bin/nvcc']
  nvcc = find_program(name, required: false)
  if not nvcc.found()
    continue
  endif
  nvcc_version = run_command(nvcc, '--version', check: true).stdout().split('release ')[1].split(',')[0]
  if nvcc_version.version_compare('<12')
    no_cuda_reason = 'nvcc is @0@, but 12 or later is needed'.format(nvcc_version)
    continue
  endif
  trial = run_command(nvcc, '-std=c++20', '-E', '-x', 'cu', '/dev/null', '-o', '/dev/null', check: false)
  if trial.returncode() == 0
    have_cuda = true
    break
  endif
  message(trial.stderr())
  no_cuda_reason = 'nvcc @0@ does not work with the C++ compiler of the system'.format(nvcc_version)
endforeach
get_option('cuda').require(have_cuda, error_message: no_cuda_reason)
if not have_cuda and get_option('cuda').auto()
  warning('Building without GPU support: ' + no_cuda_reason)
endif

cuda_headers_dep = declare_dependency()
if have_cuda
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
  cuda_architectures = []
  foreach spelling : get_option('gpu_architectures')
    cuda_architectures += spelling.strip().replace('sm_', '').replace('.', '')
  endforeach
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

# NVTX is only a header, which comes with the toolkit. Without it there are no ranges for profilers.
nvtx_candidates = [cuda_headers_dep]
foreach folder : from_pip['nvtx']
  nvtx_candidates += declare_dependency(compile_args: ['-isystem', folder])
endforeach
have_nvtx = false
nvtx_dep = declare_dependency()
foreach candidate : nvtx_candidates
  if cxx.has_header_symbol('nvtx3/nvToolsExt.h', 'nvtxDomainRangePushEx', dependencies: candidate)
    have_nvtx = true
    nvtx_dep = declare_dependency(compile_args: '-DDAVIT_HAVE_NVTX', dependencies: candidate)
    break
  endif
endforeach
