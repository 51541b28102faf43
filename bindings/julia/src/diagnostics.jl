"The version of the library that was loaded."
library_version() = VersionNumber(API.version_text())

"Prints the library's file and version, its back ends and their devices."
function versioninfo(io::IO = stdout)
    println(io, "Davit ", library_version(), " from ", Libdl.dlpath(Raw.LIBRARY[]))
    for backend in backends()
        println(io, backend.name, ": ", isempty(backend.reason) ? backend.kernels : backend.reason)
        for device in devices(backend.name)
            size = Base.format_bytes(total_memory(device))
            println(io, "  ", repr(MIME"text/plain"(), device), ", ", size)
        end
    end
end

"How many `handles`, `pushes` and `exports` are still held in the whole process."
counts() = describe(API.report_get_counts())

"A line for each live handle and each unbalanced push in the whole process."
report() = API.report_get_text()

"How many threads may share one call's work on the CPU."
get_num_threads() = Int(API.threads_get())

"Sets how many threads may share one call's work on the CPU. 0 restores the default."
set_num_threads(count::Integer) = API.threads_set(count)

# A message may arrive in a finalizer, where Julia's logger must not run. So it waits here, and a
# task passes it on.
mutable struct LogEntry
    const level::Int32
    const message::String
    earlier::Union{LogEntry,Nothing}
end

mutable struct Log
    @atomic latest::Union{LogEntry,Nothing}
    signal::Union{Base.AsyncCondition,Nothing}
end

const LOG = Log(nothing, nothing)
const LOG_LEVELS = (off = Int32(0), warn = Raw.DAVIT_LOG_WARNING, info = Raw.DAVIT_LOG_INFO)

function receive_log(signal::Ptr{Cvoid}, level::Int32, message::Cstring)
    entry = LogEntry(level, unsafe_string(message), nothing)
    while true
        entry.earlier = latest = @atomic LOG.latest
        (@atomicreplace LOG.latest latest => entry).success && break
    end
    ccall(:uv_async_send, Cint, (Ptr{Cvoid},), signal)
    return nothing
end

"Passes the library's waiting messages to Julia's logger now."
function flush_log()
    entries = LogEntry[]
    entry = @atomicswap LOG.latest = nothing
    while entry !== nothing
        pushfirst!(entries, entry)
        entry = entry.earlier
    end
    for entry in entries
        entry.level == Raw.DAVIT_LOG_WARNING ? @warn(entry.message) : @info(entry.message)
    end
end

"""
    set_log_level!(:off, :warn or :info)

Passes the library's messages to Julia's logger, a moment after each. At first there are none.
"""
function set_log_level!(level::Symbol)
    constant = constant_for(LOG_LEVELS, level, "level")
    level === :off && return API.log_set(nothing, nothing, constant)
    if LOG.signal === nothing
        LOG.signal = Base.AsyncCondition(_ -> flush_log())
        atexit(() -> set_log_level!(:off))
    end
    callback = @cfunction(receive_log, Cvoid, (Ptr{Cvoid}, Int32, Cstring))
    return API.log_set(callback, LOG.signal.handle, constant)
end
