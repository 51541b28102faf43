# Normalises a data set, then shuffles and batches it for two epochs. It prints the same on every
# device, and in every language.
#
#   julia --project=bindings/julia examples/julia/data_pipeline.jl
using Davit, Printf, Random, Statistics

include("support.jl")

const SAMPLES, BATCH_SIZE, EPOCHS = 2048, 256, 2

function main()
    print_device()
    rng = DavitRNG(7)
    # Channel, column, row, sample: the bytes that other languages index the other way round.
    images = rand!(rng, DavitArray{UInt8}(undef, 3, 8, 8, SAMPLES))
    labels = rand!(rng, DavitArray{Int32}(undef, SAMPLES), Int32(0):Int32(9))

    # Gives each channel a mean of 0 and a deviation of 1.
    x = Float32.(images) ./ 255
    μ, σ = mean(x; dims = 2:4), std(x; dims = 2:4, corrected = false)
    normalised = permutedims((x .- μ) ./ σ, (2, 3, 1, 4))
    @printf("mean: %.6f %.6f %.6f\n", Array(μ)...)

    running, batches, order = UInt64(0), 0, DavitArray{Int}(undef, SAMPLES)
    for _ in 1:EPOCHS
        randperm!(rng, order)
        for first in 1:BATCH_SIZE:SAMPLES
            picks = view(order, first:first+BATCH_SIZE-1)
            # Where a model would train on the batch, this adds it to a digest.
            for batch in (normalised[:, :, :, picks], labels[picks])
                running = 31 * running + digest(batch)
            end
            batches += 1
        end
    end
    println("batches: ", batches)
    println("digest: ", hex(running))
end

main()
