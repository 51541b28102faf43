# Draws normal numbers on the best device and reads them back. Every machine prints one digest.
#
#   julia --project=bindings/julia examples/julia/quick_start.jl
using Davit

device = Davit.device()
info = Davit.properties(device)
println("device: $(info.id) ($(info.name))")

rng = DavitRNG(42; device)
noise = randn(rng, Float32, 8192, 8192)
words = reinterpret(UInt32, vec(noise |> Davit.cpu_device()))

# Word i, from 0, counts 2i + 1 times, modulo 2^64.
digest = sum(UInt64(2i - 1) * word for (i, word) in enumerate(words))
println("digest: ", string(digest; base = 16, pad = 16))
