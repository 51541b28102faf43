module DavitGPUArraysCoreExt

using Davit: Davit
using GPUArraysCore: GPUArraysCore

# Its default of allowing them at the prompt is left out: Davit prints arrays without that.
function Davit.allows_scalars(::Val{:GPUArraysCore})
    requested = GPUArraysCore.requested_scalar_indexing[]
    return get(task_local_storage(), :ScalarIndexing, requested) === GPUArraysCore.ScalarAllowed
end

end
