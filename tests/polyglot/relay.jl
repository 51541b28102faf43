# One tensor goes by DLPack through Julia, a Rust library and a Pascal library, on each device.
# Each appends its own digit to every element, in place. Prints TAP.
using Davit, Libdl, Test

const Managed = Davit.Raw.DLManagedTensorVersioned
const RELAYS = [dlsym(dlopen(ARGS[1]), :rust_relay), dlsym(dlopen(ARGS[2]), :pascal_relay)]
const DELETIONS = Ref(0)

function count_and_delete(managed::Ptr{Managed})::Cvoid
    DELETIONS[] += 1
    Davit.delete_dlpack(unsafe_load(managed).manager_ctx)
    Libc.free(managed)
    return nothing
end

"The array as a producer other than Davit would give it, with a deleter that counts."
function counted_export(x)
    inner = Davit.to_dlpack(x)
    fields = unsafe_load(inner)
    deleter = @cfunction(count_and_delete, Cvoid, (Ptr{Managed},))
    outer = Ptr{Managed}(Libc.malloc(sizeof(Managed)))
    unsafe_store!(outer, Managed(fields.version, inner, deleter, fields.flags, fields.dl_tensor))
    return outer
end

synchronize_everything() = Davit.API.synchronize(UInt64(0))

function check_relay()
    DELETIONS[] = 0
    start = reshape(Int32.(1:6), 2, 3)
    origin = DavitArray(start)
    address = UInt(pointer(origin))
    x = Davit.from_dlpack(counted_export(origin))
    Davit.unsafe_free!(origin)

    @test UInt(pointer(x)) == address
    copyto!(x, Array(x) .* Int32(10) .+ Int32(1))
    managed = Davit.to_dlpack(x)
    Davit.unsafe_free!(x)
    for relay in RELAYS
        seen = Ref{UInt}(0)
        managed = ccall(relay, Ptr{Managed}, (Ptr{Managed}, Ref{UInt}), managed, seen)
        @test managed != C_NULL
        @test seen[] == address
        synchronize_everything()
        @test DELETIONS[] == 0
    end

    result = Davit.from_dlpack(managed)
    @test UInt(pointer(result)) == address
    @test Array(result) == start .* 1000 .+ 123
    @test DELETIONS[] == 0
    Davit.unsafe_free!(result)
    synchronize_everything()
    @test DELETIONS[] == 1
    @test Davit.counts().exports == 0
end

devices = Davit.devices()
get(ENV, "DAVIT_TEST_DRIVER", "none") in ("real", "stand-in") && @assert length(devices) > 1
println("1..", length(devices))
for (number, device) in enumerate(devices)
    # Outside a test set, a failed test throws.
    Davit.device!(check_relay, device)
    println("ok $number - one address and one deletion on $device")
end
