# Checks that the files named parse, and that the package's methods and names are sound.
using Davit, Test

problems = String[]

is_broken(node) = node isa Expr && (node.head in (:error, :incomplete) || any(is_broken, node.args))

for file in ARGS
    is_broken(Meta.parseall(read(file, String))) && push!(problems, "$file does not parse")
end

# Some builds of SparseArrays warn about their own libraries.
redirect_stderr(() -> @eval(using SparseArrays, Statistics), devnull)
extensions = Base.get_extension.(Ref(Davit), (:DavitSparseArraysExt, :DavitStatisticsExt))
modules = (Davit, Davit.Raw, Davit.API, extensions...)

for (one, other) in detect_ambiguities(modules...)
    push!(problems, "ambiguous:\n  $one\n  $other")
end

for method in detect_unbound_args(modules...)
    push!(problems, "a type parameter may be unbound: $method")
end

for name in names(Davit)
    isdefined(Davit, name) || push!(problems, "$name is public, but not defined")
    haskey(Docs.meta(Davit), Docs.Binding(Davit, name)) ||
        haskey(Docs.meta(Davit.Raw), Docs.Binding(Davit, name)) ||
        haskey(Docs.meta(Davit.API), Docs.Binding(Davit, name)) ||
        push!(problems, "$name is public, but has no docstring")
end

# A misspelt name would otherwise show only when its line runs.
undefined(node::Expr) = mapreduce(undefined, vcat, node.args; init = GlobalRef[])
is_known(name::GlobalRef) = isdefined(name.mod, name.name) || startswith(String(name.name), '#')
undefined(name::GlobalRef) = is_known(name) ? GlobalRef[] : [name]
undefined(_) = GlobalRef[]

for owner in modules, name in names(owner; all = true)
    isdefined(owner, name) && getfield(owner, name) isa Union{Function,Type} || continue
    for method in methods(getfield(owner, name), owner)
        for missing_name in undefined(Expr(:block, Base.uncompressed_ast(method).code...))
            push!(problems, "$missing_name is not defined, in $method")
        end
    end
end

foreach(println, problems)
exit(isempty(problems) ? 0 : 1)
