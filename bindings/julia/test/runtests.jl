# Prints TAP. The arguments, if any, name the files or groups to run: `test/runtests.jl random`
using Davit, Libdl, LinearAlgebra, Random, Serialization, SparseArrays, Test
using Davit: API, Raw, CPUDevice, CUDADevice, get_device, get_device_type

include("support.jl")

# The first group takes least time when it is interpreted, and the second when it is compiled.
const GROUPS = Dict(
    "calls" => split("library devices arrays lifetime random exchange structures sparse kernels \
                      graphics manual"),
    "loops" => ["tasks", "iterator"],
)

for name in (isempty(ARGS) ? ["calls", "loops"] : ARGS), file in get(GROUPS, name, [name])
    start = ccall(:clock, Clong, ())
    include("$file.jl")
    println("# $file took $((ccall(:clock, Clong, ()) - start) ÷ 10^5 / 10) s of CPU")
end
println("1..", TALLY[:cases])
exit(TALLY[:failures] == 0 ? 0 : 1)
