"A checksum of an array's bytes as 32-bit words: word i, from 0, counts 2i + 1 times, modulo 2^64."
function digest(x::DavitArray)
    words = reinterpret(UInt32, vec(x))
    return Davit.evaluate("sum(uint64(words) * uint64(2 * index(0) + 1))"; words)[]::UInt64
end

hex(value::UInt64) = string(value; base = 16, pad = 16)

function print_device()
    info = Davit.properties(Davit.device())
    println("device: $(info.id) ($(info.name))")
end
