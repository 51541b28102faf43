# Prints TAP. The arguments, if any, name the files to run: julia --project test/runtests.jl random
using Davit, Libdl, LinearAlgebra, Random, Serialization, SparseArrays, Test
using Davit: API, Raw, CPUDevice, CUDADevice, get_device, get_device_type

include("support.jl")

const FILES = split("""
    library devices arrays lifetime tasks random exchange structures sparse iterator kernels
    graphics manual""")

for file in (isempty(ARGS) ? FILES : ARGS)
    start = ccall(:clock, Clong, ())
    include("$file.jl")
    println("# $file took $((ccall(:clock, Clong, ()) - start) ÷ 10^5 / 10) s of CPU")
end
println("1..", TALLY[:cases])
exit(TALLY[:failures] == 0 ? 0 : 1)
