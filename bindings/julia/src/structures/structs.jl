# Rebuilds a struct around fields of other types. Like deepcopy it runs no constructor, since one
# may compute with its arguments or give them another meaning. The type's parameters follow the
# fields.

const Bindings = IdDict{TypeVar,Any}

"Notes the type variables that must have what values for `actual` to match `declared`."
function bind!(bindings::Bindings, @nospecialize(declared), @nospecialize(actual))
    if declared isa TypeVar && !haskey(bindings, declared)
        bindings[declared] = actual
        bind!(bindings, declared.ub, actual)
    elseif declared isa UnionAll
        bind!(bindings, declared.body, actual)
    elseif declared isa Union
        foreach(member -> bind!(bindings, member, actual), (declared.a, declared.b))
    elseif declared isa Core.TypeofVararg
        bind!(bindings, Base.unwrapva(declared), actual)
    elseif declared isa DataType && actual isa DataType
        ancestor = ancestor_named(actual, declared.name)
        ancestor === nothing && return nothing
        for (inner_declared, inner_actual) in zip(declared.parameters, ancestor.parameters)
            bind!(bindings, inner_declared, inner_actual)
        end
    end
    return nothing
end

function ancestor_named(type::DataType, name::Core.TypeName)
    while type.name !== name
        type === Any && return nothing
        type = supertype(type)
    end
    return type
end

"Notes what the element types of a field's arrays have become."
function note_elements!(elements::IdDict{Any,Any}, @nospecialize(old), @nospecialize(new))
    if old <: AbstractArray && new <: AbstractArray
        elements[eltype(old)] = eltype(new)
    elseif old <: Union{Tuple,NamedTuple} && isconcretetype(old) && isconcretetype(new)
        foreach((a, b) -> note_elements!(elements, a, b), fieldtypes(old), fieldtypes(new))
    end
    return nothing
end

"A type with those replaced, in its parameters too: a StructArray's complex numbers narrow so."
function with_replaced(@nospecialize(T), replacements::IdDict{Any,Any})
    haskey(replacements, T) && return replacements[T]
    T isa DataType && !isempty(T.parameters) || return T
    try
        return T.name.wrapper{(with_replaced(P, replacements) for P in T.parameters)...}
    catch error
        error isa TypeError ? (return T) : rethrow()
    end
end

function type_around(@nospecialize(x), changed::Vector{Pair{Int,DataType}})
    type = typeof(x)
    general = Base.unwrap_unionall(type.name.wrapper)::DataType
    bindings, elements = Bindings(), IdDict{Any,Any}()
    for (index, field_type) in changed
        bind!(bindings, fieldtype(general, index), field_type)
        # A wrapper such as Transpose declares no link between its elements and its parent's.
        x isa AbstractArray && note_elements!(elements, typeof(getfield(x, index)), field_type)
    end
    if !isempty(elements)
        as_array = ancestor_named(general, Base.typename(AbstractArray))::DataType
        bind!(bindings, as_array.parameters[1], with_replaced(eltype(x), elements))
    end
    isempty(bindings) && return type
    parameters = map((name, old) -> get(bindings, name, old), general.parameters, type.parameters)
    try
        return type.name.wrapper{parameters...}
    catch error
        # A bound refuses the new field. The caller names that.
        error isa TypeError || rethrow()
        return type
    end
end

function field_value(type::DataType, index::Int, @nospecialize(part))
    declared = fieldtype(type, index)
    part isa declared && return part
    # A number that shares the arrays' type parameter narrows with them.
    part isa Number && declared <: Number && return convert(declared, part)
    throw(ArgumentError("the field $(fieldname(type, index)) of $type is declared as $declared, \
                         which cannot hold a $(typeof(part)). Give the field a type parameter, or \
                         keep the struct where it is by defining Davit.isleaf for it."))
end

function rebuild_struct(@nospecialize(x), parts::Vector{Any})
    indices = defined_fields(x)
    types = Pair{Int,DataType}[indices[i] => typeof(parts[i]) for i in eachindex(parts)]
    changed = filter(((index, type),) -> type !== typeof(getfield(x, index)), types)
    fits = all(((index, type),) -> type <: fieldtype(typeof(x), index), changed)
    # An array's element type must follow its parent's even if the field would take any.
    type = fits && !(x isa AbstractArray) ? typeof(x) : type_around(x, changed)
    values = Any[field_value(type, indices[i], parts[i]) for i in eachindex(parts)]
    if !ismutable(x)
        return ccall(:jl_new_structv, Any, (Any, Ptr{Any}, UInt32), type, values, length(values))
    end
    result = ccall(:jl_new_struct_uninit, Any, (Any,), type)
    for (index, value) in zip(indices, values)
        ccall(:jl_set_nth_field, Cvoid, (Any, Csize_t, Any), result, index - 1, value)
    end
    return result
end
