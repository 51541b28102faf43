module DavitSpecialFunctionsExt

using Davit: Davit, emit
using SpecialFunctions: erf, erfc, erfinv, loggamma

for f in (erf, erfc, erfinv)
    @eval Davit.rule(::typeof($f), x::Davit.Scalar) = emit(float(typeof(x)), $("$f(#1)"), float(x))
end

# The library's is the logarithm of the absolute value.
function Davit.rule(::typeof(loggamma), x::Davit.Scalar)
    text = "where(#1 < 0 and #1 != floor(#1) and floor(#1) % 2 != 0, nan, lgamma(#1))"
    return emit(float(typeof(x)), text, float(x))
end

end
