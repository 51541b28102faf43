# Finds the library at the first call, so that `using Davit` and precompilation work without it.

"The library is missing, or is not one that this package can use."
struct LibraryError <: Exception
    message::String
end

Base.showerror(io::IO, error::LibraryError) = print(io, "LibraryError: ", error.message)

# Julia stores every pointer as NULL when it precompiles, so none outlives its process.
const LIBRARY = Ref(C_NULL)

header_version() = VersionNumber(DAVIT_VERSION_MAJOR, DAVIT_VERSION_MINOR, DAVIT_VERSION_PATCH)

const PACKAGE_FOLDER = dirname(dirname(@__DIR__))

function refuse(problem::String)
    advice = if isempty(get(ENV, "DAVIT_LIBRARY", ""))
        "Install Davit $(header_version()) or set DAVIT_LIBRARY to its library file, or compile it \
         with Pkg.build(\"Davit\")."
    else
        "Set DAVIT_LIBRARY to the file $(library_name()) of Davit $(header_version()), or unset it."
    end
    throw(LibraryError("$problem\n$advice"))
end

function library_name()
    Sys.iswindows() && return "davit.dll"
    Sys.isapple() && return "libdavit.$DAVIT_VERSION_MAJOR.dylib"
    return "libdavit.so.$DAVIT_VERSION_MAJOR"
end

"The folder of the package's own copy: a release's artifact, or else what deps/build.jl compiles."
function own_folder()
    listing = joinpath(PACKAGE_FOLDER, "Artifacts.toml")
    tree = isfile(listing) ? Artifacts.artifact_hash("davit", listing) : nothing
    if tree !== nothing && Artifacts.artifact_exists(tree)
        return joinpath(only(readdir(Artifacts.artifact_path(tree); join = true)), "lib")
    end
    return joinpath(PACKAGE_FOLDER, "deps", "usr")
end

"Opens the first library that suits. The loader comes first, so that a process has one Davit."
function find_library()
    named, problems = get(ENV, "DAVIT_LIBRARY", ""), String[]
    places = if isempty(named)
        [
            library_name() => "on the system's library path",
            joinpath(own_folder(), library_name()) => "the package's own copy",
        ]
    else
        [named => "which DAVIT_LIBRARY names"]
    end
    for (file, origin) in places
        problem = try
            library = Libdl.dlopen(file)
            unsuitable = version_problem(library)
            unsuitable === nothing && return library
            unsuitable
        catch error
            error isa ErrorException || rethrow()
            last(split(error.msg, '\n'))
        end
        push!(problems, "\n  $file, $origin: $problem")
    end
    refuse("Davit's library could not be opened. Tried:$(join(problems))")
end

"Why this library will not do, or `nothing`."
function version_problem(library::Ptr{Cvoid})
    path = repr(Libdl.dlpath(library))
    address = Libdl.dlsym(library, :davit_version_number; throw_error = false)
    address === nothing && return "$path is not Davit's library: it has no davit_version_number."
    number = ccall(address::Ptr{Cvoid}, Int32, ())
    found = VersionNumber(number ÷ 1_000_000, number ÷ 1000 % 1000, number % 1000)
    needed = header_version()
    if (found.major, found.minor) < (needed.major, needed.minor)
        return "$path is version $found, which is too old for this package."
    elseif found.major != needed.major
        return "$path is version $found, whose major version this package does not know."
    end
    return nothing
end

"Pkg shows no build's output, so a build that had to leave out the GPU leaves a note for this."
function warn_if_built_without_gpu()
    note = joinpath(PACKAGE_FOLDER, "deps", "usr", "warning.txt")
    if isfile(note) && isempty(get(ENV, "DAVIT_LIBRARY", ""))
        @warn "$(readchomp(note)) Pkg.build(\"Davit\") tries again."
    end
end

# Takes no lock, as a finalizer may get here. Threads that race store the same values.
@noinline function resolve!(slot::Base.RefValue{Ptr{Cvoid}}, name::Symbol)
    LIBRARY[] == C_NULL && (LIBRARY[] = find_library())
    address = Libdl.dlsym(LIBRARY[], name; throw_error = false)
    address === nothing && refuse("$(repr(Libdl.dlpath(LIBRARY[]))) is too old: it lacks $name.")
    return slot[] = address::Ptr{Cvoid}
end

"""
    @library_call name(argument::Type, ...)::Result

Calls a function of the library. Other threads may collect garbage meanwhile, so that waiting for a
GPU does not stop them.
"""
macro library_call(signature)
    call, result = signature.args
    name, parameters... = call.args
    types = [esc(parameter.args[2]) for parameter in parameters]
    held = [gensym(parameter.args[1]) for parameter in parameters]
    passed = [gensym(parameter.args[1]) for parameter in parameters]
    given = [esc(parameter.args[1]) for parameter in parameters]
    hold = [:($h = Base.cconvert($T, $g)) for (h, T, g) in zip(held, types, given)]
    pass = [:($p = Base.unsafe_convert($T, $h)) for (p, T, h) in zip(passed, types, held)]
    slot = Ref(C_NULL)
    return quote
        address = $slot[] == C_NULL ? resolve!($slot, $(QuoteNode(name))) : $slot[]
        $(hold...)
        GC.@preserve $(held...) begin
            $(pass...)
            state = ccall(:jl_gc_safe_enter, Int8, ())
            value = ccall(address, $(esc(result)), ($(types...),), $(passed...))
            ccall(:jl_gc_safe_leave, Cvoid, (Int8,), state)
        end
        value
    end
end

"A `Ref` to a `T` whose bytes are all 0."
function zeroed(::Type{T}) where {T}
    value = Ref{T}()
    ccall(:memset, Ptr{Cvoid}, (Ptr{T}, Cint, Csize_t), value, 0, sizeof(T))
    return value
end
