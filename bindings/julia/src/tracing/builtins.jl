# The functions that are built into Julia, for values that stand for elements.

const SIDE_EFFECT = "has a side effect or calls C"

const HARMLESS_BUILTINS = Set(Symbol.(split("""
    === <: _typevar apply_type arrayref arraysize compilerbarrier const_arrayref fieldtype getfield
    getglobal ifelse isa isdefined isdefinedglobal memoryref_isassigned memoryrefget memoryrefnew
    memoryrefoffset nfields sizeof svec throw throw_methoderror tuple typeassert typeof
    """)))

function is_harmless(@nospecialize(f::Core.Builtin))
    f isa Core.IntrinsicFunction || return nameof(f) in HARMLESS_BUILTINS
    return !occursin(r"pointer|atomic|llvmcall|cglobal", String(nameof(f)))
end

has_elements(values::Vector{Any}) = any(@nospecialize(x) -> x isa Symbolic, values)

function tuple_of(fields::Vector{Any})
    has_elements(fields) || return Core.tuple(fields...)
    return Composite(Core.apply_type(Tuple, Any[type_of(x) for x in fields]...), fields)
end

function struct_of(T::DataType, fields::Vector{Any})
    has_elements(fields) && return Composite(T, fields)
    return ccall(:jl_new_structv, Any, (Any, Ptr{Any}, UInt32), T, fields, length(fields))
end

function trace_splat!(tape::Tape, call::Vector{Any})
    flat = Any[call[3]]
    for part in call[4:end]
        if part isa Traced
            push!(flat, part)
        elseif type_of(part) <: Union{Tuple,NamedTuple}
            append!(flat, fields_of(part))
        elseif part isa Union{Number,Array,AbstractRange,Core.SimpleVector,Base.Pairs}
            append!(flat, part)
        else
            refuse(tape, "splats a $(type_of(part))")
        end
    end
    return trace!(tape, flat)
end

"`ifelse` for an element's condition. Two types of number are promoted, since an array has one."
function select!(tape::Tape, condition::Traced, @nospecialize(a), @nospecialize(b))
    A, B = type_of(a), type_of(b)
    if is_element(A) && is_element(B)
        T = A === B ? A : promote_type(A, B)
        both = A === B ? Any[a, b] : Any[trace!(tape, Any[convert, T, x]) for x in Any[a, b]]
        return emit!(tape, T, "where(#1, #2, #3)", pushfirst!(both, condition))
    end
    a === b && return a
    A === B && isbitstype(A) && isstructtype(A) || refuse(tape, "chooses between a $A and a $B")
    chosen = Any[select!(tape, condition, x, y) for (x, y) in zip(fields_of(a), fields_of(b))]
    return Composite(A, chosen)
end

"A tuple's item at an index that differs from element to element."
function select_item!(tape::Tape, @nospecialize(items), index::Traced)
    fields = fields_of(items)
    !isempty(fields) && allequal(map(type_of, fields)) ||
        refuse(tape, "indexes a $(type_of(items)) by an element")
    is_inside = emit!(tape, Bool, "1 <= #1 <= #2", Any[index, length(fields)])
    require!(tape, is_inside, BoundsError())
    return foldl(2:length(fields); init = fields[1]) do chosen, place
        select!(tape, emit!(tape, Bool, "#1 == $place", Any[index]), fields[place], chosen)
    end
end

field_number(x::Composite, @nospecialize(name)) =
    name isa Symbol ? Base.fieldindex(x.type, name, false) : name::Int

function trace_builtin!(tape::Tape, call::Vector{Any})
    f = call[1]::Core.Builtin
    f === Core._apply_iterate && return trace_splat!(tape, call)
    arguments = call[2:end]
    f === Core.tuple && return tuple_of(arguments)
    has_elements(arguments) || return is_harmless(f) ? f(arguments...) : refuse(tape, SIDE_EFFECT)
    x, y = arguments[1], get(arguments, 2, nothing)
    if f === Core.ifelse
        x isa Traced && x.type === Bool && return select!(tape, x, y, arguments[3])
        x isa Bool && return x ? y : arguments[3]
    elseif f === Core.:(===)
        type_of(x) === type_of(y) || return false
        is_element(type_of(x)) && return trace!(tape, Any[isequal, x, y])
    elseif f === Core.getfield && y isa Traced && y.type === Int && type_of(x) <: Tuple
        return select_item!(tape, x, y)
    elseif x isa Symbolic && !(y isa Symbolic)
        f === Core.typeof && return x.type
        f === Core.isa && return x.type <: y
        f === Core.typeassert && x.type <: y && return x
        f === Core.nfields && return fieldcount(x.type)
        f === Core.sizeof && return sizeof(x.type)
        if x isa Composite && (f === Core.getfield || f === Core.isdefined)
            is_there = field_number(x, y) in eachindex(x.fields)
            f === Core.isdefined && return is_there
            is_there && return x.fields[field_number(x, y)]
        end
    end
    refuse(tape, is_harmless(f) ? "applies `$(nameof(f))` to an element" : SIDE_EFFECT)
end
