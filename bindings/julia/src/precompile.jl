# Compiles the tracer ahead, which would otherwise delay the first broadcast by seconds. Nothing
# here opens the library.

if ccall(:jl_generating_output, Cint, ()) == 1
    let tape = Tape(), x = Traced(Float32, 1, true)
        sample(v) = ifelse(v > 0, exp(2v + 1), round(Int, v)^2) + sum((v, 0.5f0))
        trace_broadcast!(tape, Broadcast.broadcasted(identity, 1), 1)
        trace!(tape, Any[sample, x])
        forget_callees!(UInt(0))
    end
    precompile(stored, (Tape, Vector{Any}, Vector{Int}, Vector{Int}))
    precompile(broadcast_new, (Vector{Any}, Vector{Int}))
    precompile(map_and_reduce, (Any, Any, Vector{Any}, Any, Any))
    for T in (Float32, Float64), A in (DavitVector{T}, DavitMatrix{T})
        precompile(broadcast_into!, (A, Vector{Any}))
        precompile(trace_argument!, (Tape, A))
        precompile(operand_for!, (Call, Symbol, A))
        precompile(out_for!, (Call, A))
        precompile(allocate, (Type{A}, Site, Vector{Int}))
    end
end
