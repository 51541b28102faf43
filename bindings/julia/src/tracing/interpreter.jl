# Traces a call by stepping through its methods' lowered code.
#
# A number type that overloads operators would be simpler, but wrong in silence: it would miss a
# method for `Float32`, and call `rand()` once for all elements. Here methods are chosen by the real
# types. A call that involves no element runs as usual if Julia can show that it has no side effect,
# and is otherwise stepped through too, so that the effect is refused before it happens.

const MOST_STEPS = 10^6
const MOST_NESTED_CALLS = 200

"A method, ready to be stepped through."
struct Callee
    method::Method
    is_rule::Bool
    code::Vector{Any}
    slot_count::Int
    static_parameters::Core.SimpleVector
end

"What to do for a call: a `Callee`, `:run` it as usual, or nothing as it has no method."
struct Resolved
    # What `dispatch_key` gives for the function and each argument.
    keys::Vector{Any}
    # Which of them are types, and whether any stands for elements.
    flags::UInt
    action::Any
end

mutable struct CalleeCache
    const lock::ReentrantLock
    # By a hash of the keys' addresses, since making a signature would cost more than the call.
    const resolved::Dict{UInt,Resolved}
    # Any new method or constant starts a new world.
    world::UInt
end

const CALLEES = CalleeCache(ReentrantLock(), Dict(), 0)

forget_callees!(world::UInt) = (empty!(CALLEES.resolved); CALLEES.world = world)

function callee_matching(@nospecialize(signature), is_rule::Bool, world::UInt)
    match = Base._which(signature; world, raise = false)
    match === nothing && return nothing
    (; method, sparams) = match
    source = if Base.hasgenerator(method)
        Core.Compiler.get_staged(Core.Compiler.specialize_method(match), world)
    else
        Base.uncompressed_ast(method)
    end
    source === nothing && return nothing
    return Callee(method, is_rule, source.code, length(source.slotnames), sparams)
end

function find_callee(@nospecialize(f), types::Vector{Any}, has_elements::Bool, world::UInt)
    found = callee_matching(Tuple{typeof(rule),types...}, true, world)
    if found !== nothing
        return has_elements || any(T -> T <: Union{DavitArray,DavitRNG}, types) ? found : :run
    elseif !has_elements
        effects = Base.infer_effects(f, Tuple{types[2:end]...}; world)
        Core.Compiler.is_effect_free(effects) && return :run
    end
    return callee_matching(Tuple{types...}, false, world)
end

is_type(@nospecialize(x)) = x isa Union{DataType,UnionAll,Union}
dispatch_key(@nospecialize(x)) = is_type(x) ? x : type_of(x)

function is_for(known::Resolved, call::Vector{Any}, flags::UInt)
    known.flags == flags && length(known.keys) == length(call) < 64 || return false
    for index in eachindex(call)
        known.keys[index] === dispatch_key(call[index]) || return false
    end
    return true
end

function callee_for(call::Vector{Any})
    code, flags, world = UInt(0), UInt(0), Base.get_world_counter()
    for (index, x) in enumerate(call)
        code = hash(UInt(ccall(:jl_value_ptr, Ptr{Cvoid}, (Any,), dispatch_key(x))), code)
        flags |= UInt(is_type(x)) << index | (x isa Symbolic)
    end
    code = hash(flags, code)
    @lock CALLEES.lock begin
        CALLEES.world == world || forget_callees!(world)
        known = get(CALLEES.resolved, code, nothing)
        known !== nothing && is_for(known, call, flags) && return known.action
        types = Any[x isa Symbolic ? x.type : Core.Typeof(x) for x in call]
        action = find_callee(call[1], types, isodd(flags), world)
        CALLEES.resolved[code] = Resolved(Any[dispatch_key(x) for x in call], flags, action)
        return action
    end
end

"The value of a call, which is given as the function and then its arguments."
function trace!(tape::Tape, call::Vector{Any})
    f = call[1]
    f === emit && return emit!(tape, call[2], call[3]::String, call[4:end])
    f === require && return require!(tape, call[2], call[3])
    f === element_at && return load_at!(tape, call[2], call[3:end])
    f === rule && return trace!(tape, call[2:end])
    f isa Core.Builtin && return trace_builtin!(tape, call)
    callee = callee_for(call)
    callee isa Callee && return step_through!(tape, callee, call)
    callee === :run && return Base.invokelatest(call...)
    name = f isa Symbolic ? f.type : f
    refuse(tape, "calls $name($(join(map(type_of, call[2:end]), ", "))), which has no method")
end

function require!(tape::Tape, @nospecialize(holds), @nospecialize(error))
    tape.is_empty && return nothing
    holds isa Traced ? push!(tape.checks, holds => error) : holds::Bool || throw(error)
    return nothing
end

struct Frame
    callee::Callee
    slots::Vector{Any}
    values::Vector{Any}
end

function Frame(callee::Callee, call::Vector{Any})
    slots, (; nargs, isva) = Vector{Any}(undef, callee.slot_count), callee.method
    # A rule's first argument is the function that it stands for.
    first = callee.is_rule ? (slots[1] = rule; 2) : 1
    count = nargs - isva - first + 1
    for index in 1:count
        slots[first+index-1] = call[index]
    end
    isva && (slots[nargs] = tuple_of(call[count+1:end]))
    return Frame(callee, slots, Vector{Any}(undef, length(callee.code)))
end

const TRY_NODE = isdefined(Core, :EnterNode) ? Core.EnterNode : Union{}

function step_through!(tape::Tape, callee::Callee, call::Vector{Any})
    push!(tape.stack, callee.method)
    length(tape.stack) <= MOST_NESTED_CALLS || refuse(tape, "nests too deeply")
    frame, line = Frame(callee, call), 1
    while true
        (tape.steps += 1) <= MOST_STEPS || refuse(tape, "takes too many steps for a formula")
        statement, next = callee.code[line], line + 1
        if statement isa Core.ReturnNode
            result = value_of!(tape, frame, statement.val)
            pop!(tape.stack)
            return result
        elseif statement isa Core.GotoNode
            next = statement.label
        elseif statement isa Core.GotoIfNot
            condition = value_of!(tape, frame, statement.cond)
            condition isa Symbolic && refuse(tape, BRANCHES)
            condition::Bool || (next = statement.dest)
        elseif statement isa TRY_NODE
            refuse(tape, "has a `try`")
        elseif !(statement isa Core.NewvarNode)
            frame.values[line] = value_of!(tape, frame, statement)
        end
        line = next
    end
end

const HINTS = (
    :meta, :inbounds, :loopinfo, :inline, :noinline, :purity, :aliasscope, :popaliasscope,
    :gc_preserve_begin, :gc_preserve_end, :code_coverage_effect, :latestworld,
)

function value_of!(tape::Tape, frame::Frame, @nospecialize(node))
    node isa Core.SSAValue && return frame.values[node.id]
    node isa Core.SlotNumber && return frame.slots[node.id]
    node isa GlobalRef && return getglobal(node.mod, node.name)
    node isa QuoteNode && return node.value
    node isa Expr || return node
    (; head, args) = node
    if head === :call || head === :new || head === :splatnew
        parts = Vector{Any}(undef, length(args))
        for index in eachindex(args)
            parts[index] = value_of!(tape, frame, args[index])
        end
        head === :call && return trace!(tape, parts)
        return struct_of(parts[1], head === :new ? parts[2:end] : fields_of(parts[2]))
    end
    head === :static_parameter && return frame.callee.static_parameters[args[1]::Int]
    if head === :(=) && args[1] isa Core.SlotNumber
        return frame.slots[(args[1]::Core.SlotNumber).id] = value_of!(tape, frame, args[2])
    end
    head === :boundscheck && return true
    head === :isdefined && return is_defined(frame, args[1])
    head in HINTS && return nothing
    refuse(tape, head === :enter ? "has a `try`" : SIDE_EFFECT)
end

function is_defined(frame::Frame, @nospecialize(node))
    node isa Core.SlotNumber && return isassigned(frame.slots, node.id)
    node isa GlobalRef && return isdefined(node.mod, node.name)
    node isa Expr && return !(frame.callee.static_parameters[node.args[1]] isa TypeVar)
    return true
end
