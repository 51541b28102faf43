# The extensions, against the packages themselves. `Pkg.test()` installs those, where it can reach a
# registry.

const PACKAGES = Symbol.(split("Adapt BFloat16s Distributions FillArrays Functors GPUArraysCore \
                                MLDataDevices MLUtils SpecialFunctions StaticArrays StructArrays"))

if all(name -> Base.find_package(String(name)) !== nothing, PACKAGES)
    foreach(name -> @eval(import $name), PACKAGES)
    include("packages/moves.jl")
    include("packages/numbers.jl")
else
    case(() -> need(false, "needs packages from Julia's registry"), "the extensions work")
end
