# Reads and writes arrays' elements. A struct of numbers, such as a complex number, is traced as
# those numbers, each through a strided view.

const MOST_NUMBERS_IN_ELEMENT = 24

function number_fields!(found::Vector{Pair{Any,Int}}, @nospecialize(T), offset::Int)
    !is_element(T) && isbitstype(T) && isstructtype(T) || return push!(found, T => offset)
    for index in 1:fieldcount(T)
        number_fields!(found, fieldtype(T, index), offset + Int(fieldoffset(T, index)))
    end
    return found
end

"The type and the offset in bytes of each number in an element."
function number_fields(tape::Tape, @nospecialize(T))
    found = number_fields!(Pair{Any,Int}[], T, 0)
    0 < length(found) <= MOST_NUMBERS_IN_ELEMENT && all(is_element ∘ first, found) && return found
    refuse(tape, "has elements of type $T")
end

"A view of each of the numbers in the elements."
function number_views(tape::Tape, @nospecialize(x::DavitArray))
    return map(number_fields(tape, eltype(x))) do (S, offset)
        numbers = reinterpret(reshape, S, x)
        ndims(numbers) == ndims(x) ? numbers : selectdim(numbers, 1, offset ÷ sizeof(S) + 1)
    end
end

function load_number!(tape::Tape, x::AbstractArray)
    (; type, id) = emit!(tape, eltype(x), "#1", Any[x])
    return Traced(type, id, true)
end

function assemble!(numbers::Vector{Any}, @nospecialize(T))
    is_element(T) && return popfirst!(numbers)
    return Composite(T, Any[assemble!(numbers, field) for field in fieldtypes(T)])
end

"What stands for an array's elements."
function load!(tape::Tape, x::AbstractArray)
    is_element(eltype(x)) && return load_number!(tape, x)
    number_fields(tape, eltype(x))
    whole = innermost(x) isa DavitArray ? strided(x) : DavitArray(x; device = CPUDevice())
    return assemble!(Any[load_number!(tape, part) for part in number_views(tape, whole)], eltype(x))
end

"The element at `indices`, of which there is one for each axis, or one in all."
function load_at!(tape::Tape, @nospecialize(x::AbstractArray), indices::Vector{Any})
    length(indices) == 1 && ndims(x) != 1 && (x = x isa DavitArray ? flattened(x) : vec(x))
    length(indices) == ndims(x) <= 8 || refuse(tape, "gives $(length(indices)) indices to an array")
    isempty(indices) && return emit!(tape, eltype(x), "#1", Any[x])
    # Unsigned, so that the library does not count an index below 1 from the end.
    offsets = Any[emit!(tape, UInt64, "#T(#1) - 1", Any[index]) for index in reverse(indices)]
    tape.has_gather = true
    places = join(("#$i" for i in 2:ndims(x)+1), ", ")
    return emit!(tape, eltype(x), "#1[$places]", pushfirst!(offsets, x))
end

function fields_of(@nospecialize(x))
    return x isa Composite ? x.fields : Any[getfield(x, index) for index in 1:nfields(x)]
end

function numbers_of!(numbers::Vector{Traced}, tape::Tape, @nospecialize(value))
    is_element(type_of(value)) && return push!(numbers, traced!(tape, value))
    foreach(field -> numbers_of!(numbers, tape, field), fields_of(value))
    return numbers
end

"Runs the tape, and writes each value to an array of its type. Only numbers may go to any array."
function store!(tape::Tape, values::Vector{Any}, arrays::Vector{Any}, site::Site, dims::Vector{Int})
    results, outs = Traced[], Any[]
    for (value, x) in zip(values, arrays)
        is_element(type_of(value)) ? push!(outs, x) : append!(outs, number_views(tape, x))
        numbers_of!(results, tape, value)
    end
    return run!(tape, results, outs, site, dims)
end

"Runs the tape, and gives a new array of the size `result_dims` for each value."
function stored(tape::Tape, values::Vector{Any}, dims::Vector{Int}, result_dims::Vector{Int} = dims)
    foreach(value -> number_fields(tape, type_of(value)), values)
    site = site_for(tape.operands)
    arrays = Any[new_array(site, type_of(value), result_dims) for value in values]
    store!(tape, values, arrays, site, dims)
    return arrays
end
