# Each innermost test set is one line of TAP.

mutable struct Tap <: Test.AbstractTestSet
    description::String
    passes::Int
    problems::Vector{Any}
    skip_reason::String
end

Tap(description; options...) = Tap(description, 0, [], "")

const TALLY = Dict(:cases => 0, :failures => 0)

struct Skip <: Exception
    reason::String
end

Test.record(set::Tap, ::Test.Pass) = set.passes += 1
Test.record(set::Tap, problem::Test.Result) = push!(set.problems, problem)

function Test.finish(set::Tap)
    is_idle = set.passes == 0 && isempty(set.skip_reason) && isempty(set.problems)
    is_idle && push!(set.problems, "it asserts nothing")
    verdict = isempty(set.problems) ? "ok" : "not ok"
    note = isempty(set.skip_reason) || !isempty(set.problems) ? "" : " # SKIP $(set.skip_reason)"
    println(verdict, " ", TALLY[:cases] += 1, " - ", set.description, note)
    for problem in first(set.problems, 4), line in first(split(string(problem), '\n'), 16)
        println("# ", first(line, 300))
    end
    TALLY[:failures] += !isempty(set.problems)
    flush(stdout)
    return set
end

function case(body, name::String)
    @testset Tap "$name" begin
        try
            body()
        catch error
            error isa Skip || rethrow()
            Test.get_testset().skip_reason = error.reason
        end
    end
end

need(condition::Bool, reason::String) = condition || throw(Skip(reason))

const DRIVER = get(ENV, "DAVIT_TEST_DRIVER", "")
const IS_STAND_IN = DRIVER == "stand-in"
const CPU = Davit.cpu_device()
const GPUS = Davit.devices("cuda")
DRIVER in ("real", "stand-in") && isempty(GPUS) && error("no GPU: ", Davit.backends()[end].reason)

# The run with the stand-in driver leaves the CPU to the run without it.
const DEVICES = IS_STAND_IN ? GPUS[1:1] : [CPU; first(GPUS, 1)]

"A case that needs no GPU."
host_case(body, name::String) = IS_STAND_IN || case(body, name)

"A case for the CPU and for a GPU. One that looks at a kernel's values needs a real GPU."
function device_case(body, name::String; kernels::Bool = false)
    for device in DEVICES
        case("$name on $device") do
            need(!(kernels && IS_STAND_IN), "the stand-in runs no kernel")
            Davit.device!(() -> body(device), device)
        end
    end
end

"Ends a case whose rest needs a kernel that is not a formula's, as a transposing copy does."
rest_needs_kernels() = need(!IS_STAND_IN, "the stand-in runs no kernel")

"Leaves a case to a run with another driver."
elsewhere(name::String) = println("# elsewhere: ", name)

function gpu_case(body, name::String; count::Int = 1, kernels::Bool = false)
    (kernels ? IS_STAND_IN : length(GPUS) < count) && return elsewhere(name)
    case(name) do
        need(length(GPUS) >= count, "needs a real GPU")
        body(GPUS[1:count]...)
    end
end

stand_in_case(body, name::String) = IS_STAND_IN ? gpu_case(body, name) : elsewhere(name)

"The code of the `DavitError` that `f()` throws."
function code_of(f)
    try
        f()
        return :no_error
    catch error
        error isa DavitError ? error.code : rethrow()
    end
end

# A root is dropped a collection after its last user, and its object goes in the next.
collect_all() = foreach(_ -> GC.gc(), 1:4)

const PATIENCE_SECONDS = 60

"Whether collecting makes `condition()` true. Another thread may run the finalizers, and take long."
function after_collecting(condition)
    deadline = time() + PATIENCE_SECONDS
    while time() < deadline
        GC.gc()
        condition() && return true
        sleep(0.01)
    end
    return false
end

# A count would not do: what an earlier case left behind may go at any time.
live_handles() = Set(found.match for found in eachmatch(r"^\w+ 0x\w+"m, Davit.report()))

in_use(place) = Davit.memory_stats(place).in_use_bytes
numbered(T, dims...) = Array{T}(reshape(1:prod(dims), dims))

"The exit status and the output of another Julia like this one."
function run_julia(arguments...; env = ())
    command = `$(Base.julia_cmd()) --startup-file=no --project=$(Base.active_project()) $arguments`
    output = IOBuffer()
    process = run(pipeline(ignorestatus(addenv(command, env...)); stdout = output, stderr = output))
    return process.termsignal == 0 ? process.exitcode : -process.termsignal, String(take!(output))
end

"Calls entry `index` of the stand-in's table of controls in tests/driver/stand_in.h."
function stand_in_control(index::Int)
    getter = Libdl.dlsym(Libdl.dlopen("libcuda.so.1"), :stand_in_get_control)
    return unsafe_load(ccall(getter, Ptr{Ptr{Cvoid}}, ()), index)
end

driver_calls(name::String) = ccall(stand_in_control(2), Int64, (Cstring,), name)

"On the stand-in, keeps a stream's later work pending until something waits for it."
function delay(stream::Davit.Stream)
    IS_STAND_IN && Davit.activate(stream) do
        ccall(stand_in_control(6), Cvoid, (Ptr{Cvoid},), Davit.raw_handle(stream))
    end
end

"Keeps a stream's later work pending until `stand_in_resume`."
stand_in_hold(stream) = ccall(stand_in_control(7), Cvoid, (Ptr{Cvoid},), Davit.raw_handle(stream))
stand_in_resume() = ccall(stand_in_control(8), Cint, ())

function current_driver_context()
    getter, context = Ref(C_NULL), Ref(C_NULL)
    find = Libdl.dlsym(Libdl.dlopen("libcuda.so.1"), :cuGetProcAddress_v2)
    ccall(
        find, Cint, (Cstring, Ref{Ptr{Cvoid}}, Cint, UInt64, Ptr{Cvoid}),
        "cuCtxGetCurrent", getter, 4000, 0, C_NULL,
    )
    get_current = getter[]
    @assert ccall(get_current, Cint, (Ref{Ptr{Cvoid}},), context) == 0
    return context[]
end
