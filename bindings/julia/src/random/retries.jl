# The words that a rejected integer draw reads next, as docs/random.md specifies them. The library
# would give them too, but at a hundred times the cost of the draw, and a wide range rejects often.

halves(pair::UInt64) = (pair % UInt32, (pair >> 32) % UInt32)

@inline function philox(counter::UInt64, sequence::UInt64, seed::UInt64)
    (a, b), (c, d), (low, high) = halves(counter), halves(sequence), halves(seed)
    for _ in 1:10
        p, q = halves(widemul(0xD2511F53, a)), halves(widemul(0xCD9E8D57, c))
        a, b, c, d = q[2] ⊻ b ⊻ low, q[1], p[2] ⊻ d ⊻ high, p[1]
        low, high = low + 0x9E3779B9, high + 0xBB67AE85
    end
    return UInt64(b) << 32 | a, UInt64(d) << 32 | c
end

function retry_seed(seed::UInt64, sequence::UInt64, retry::Int)
    return first(philox(UInt64(3) << 62 | retry % UInt64, sequence, seed))
end

"The word, or pair of words, at a state's position."
@inline function word_at(::Type{W}, (; seed, sequence, position)::RandomState) where {W}
    low, high = philox(position >> 2, sequence, seed)
    return (ifelse(position & 2 == 0, low, high) >> (32 * (position & 1))) % W
end
