"""
GPU devices, arrays, reproducible random numbers and zero-copy exchange, over Davit's C library.

```julia
device = Davit.gpu_device()
model = (weight = rand(Float32, 4, 3), bias = zeros(Float32, 4)) |> device
noise = randn(DavitRNG(42), Float32, 4, 3)
```

Only names that start with `Davit` are exported, so it can be loaded beside Lux and CUDA.jl.
"""
module Davit

using Libdl: Libdl
using LinearAlgebra: Adjoint, Transpose
using Random: Random, AbstractRNG, MersenneTwister, RandomDevice, rand!, randexp!, randn!
using Random: CloseOpen01, Sampler, SamplerTrivial, SamplerType
using Serialization: Serialization, AbstractSerializer, deserialize, serialize

export DavitArray, DavitVector, DavitMatrix, DavitRNG, DavitError
export DavitSparseArray, DavitSparseVector, DavitSparseMatrix

# CUDA.jl's users expect `Davit.zeros`, `ones`, `fill`, `rand` and `randn`. In this module those names
# are therefore not Base's.
function zeros end
function ones end
function fill end
function rand end
function randn end

"The C headers as they are: every constant, struct and function, under its C name."
module Raw
using Libdl: Libdl
include("c/library.jl")
include("generated/raw.jl")
end

using .Raw: LibraryError

include("c/errors.jl")
include("c/handles.jl")

"""
Every C function, without its `davit_` prefix, in a checked form: an error is thrown, what C writes
out is returned, an array brings its length, and a handle is released when it is collected. It takes
this package's objects as handles, and `nothing` for none. Axes and indices are C's.
"""
module API
using ..Davit: Raw, Handle, handle_of, owned, @check, @check_retrying
include("c/marshalling.jl")
include("generated/checked.jl")
end

include("c/conventions.jl")
include("roots.jl")
include("dtypes.jl")
include("devices.jl")
include("contexts.jl")
include("streams.jl")
include("scopes.jl")
include("memory.jl")
include("diagnostics.jl")

include("arrays/array.jl")
include("arrays/views.jl")
include("arrays/sharing.jl")
include("arrays/copies.jl")
include("arrays/indexing.jl")
include("arrays/show.jl")
include("sparse.jl")

include("random/generator.jl")
include("random/scalars.jl")
include("random/arrays.jl")

include("exchange/dlpack.jl")
include("exchange/cuda_array.jl")
include("exchange/arrow.jl")

include("structures/parts.jl")
include("structures/structs.jl")
include("structures/walk.jl")
include("structures/move.jl")
include("structures/iterator.jl")

include("kernels.jl")
include("graphics.jl")

function __init__()
    atexit(() -> IS_EXITING[] = true)
    return nothing
end

end
