"The 16-bit float with `Float32`'s range. It is for storage: convert it to do arithmetic."
primitive type BFloat16 <: AbstractFloat 16 end

"""
    Float8{dtype}

An 8-bit float, such as `element_type("float8_e4m3fn")`. It is for storage, as `BFloat16` is.
"""
primitive type Float8{D} <: AbstractFloat 8 end

"""
    Opaque{dtype,N}

An element of `N` bytes whose DLPack type Julia lacks, such as a float4. It is viewed, moved and
exchanged, and `reinterpret` reaches its bits. `N` is 0 for a type that is not whole bytes.
"""
struct Opaque{D,N}
    bytes::NTuple{N,UInt8}
end

const FLOAT8_DTYPES = (Raw.DAVIT_FLOAT8_E3M4):(Raw.DAVIT_FLOAT8_E8M0FNU)

const StorageFloat = Union{BFloat16,Float8}
"The floats that the library draws, and that kernels take as numbers."
const WideFloat = Union{Float16,BFloat16,Float32,Float64}
const RealFloat = Union{Float8,WideFloat}
const LibraryInteger = Union{Int8,Int16,Int32,Int64,UInt8,UInt16,UInt32,UInt64}
"The types that the library converts to each other."
const Convertible = Union{Bool,LibraryInteger,RealFloat,ComplexF32,ComplexF64}

"This package's own type for the same numbers. The extension for BFloat16s adds a method."
own_type(::Type{T}) where {T} = T

is_convertible(::Type{T}) where {T} = own_type(T) <: Convertible

"Whether formulas compute with this type."
function is_element(@nospecialize(T))
    (T === Float32 || T === Float64 || T === Int || T === Bool) && return true
    T isa DataType && isprimitivetype(T) || return false
    return T <: Union{Bool,LibraryInteger,RealFloat} || (T <: AbstractFloat && own_type(T) !== T)
end

pack_dtype(code::Integer, bits::Integer, lanes::Integer) = UInt32(code | bits << 8 | lanes << 16)

const NAMED_TYPES = (
    Bool => Raw.DAVIT_BOOL,
    Int8 => Raw.DAVIT_INT8,
    Int16 => Raw.DAVIT_INT16,
    Int32 => Raw.DAVIT_INT32,
    Int64 => Raw.DAVIT_INT64,
    Int128 => pack_dtype(Raw.kDLInt, 128, 1),
    UInt8 => Raw.DAVIT_UINT8,
    UInt16 => Raw.DAVIT_UINT16,
    UInt32 => Raw.DAVIT_UINT32,
    UInt64 => Raw.DAVIT_UINT64,
    UInt128 => pack_dtype(Raw.kDLUInt, 128, 1),
    Float16 => Raw.DAVIT_FLOAT16,
    BFloat16 => Raw.DAVIT_BFLOAT16,
    Float32 => Raw.DAVIT_FLOAT32,
    Float64 => Raw.DAVIT_FLOAT64,
    ComplexF16 => pack_dtype(Raw.kDLComplex, 32, 1),
    ComplexF32 => Raw.DAVIT_COMPLEX64,
    ComplexF64 => Raw.DAVIT_COMPLEX128,
    (Float8{D} => D for D in FLOAT8_DTYPES)...,
)
const TYPE_OF_DTYPE = Dict{UInt32,DataType}(dtype => T for (T, dtype) in NAMED_TYPES)

"Whether an array can hold this type: plain bits, of no more bytes than a dtype has lanes."
is_storable(::Type{T}) where {T} = isbitstype(T) && 0 < sizeof(T) <= typemax(UInt16)

function check_whole_bytes(::Type{T}) where {T}
    sizeof(T) > 0 && return nothing
    name = API.dtype_get_name(dtype(T))
    throw(ArgumentError("$name is not whole bytes: reinterpret it as UInt8"))
end

"""
    dtype(T)

The `davit_dtype` of an element type. Any other `isbits` type, such as a struct for a kernel,
travels as lanes of unsigned integers.
"""
function dtype(::Type{T}) where {T}
    is_storable(T) ||
        throw(ArgumentError("the element type is $T, but must be isbits, of 1 to 65535 bytes"))
    lane_bytes = min(Base.datatype_alignment(T), 8)
    return pack_dtype(Raw.kDLUInt, 8 * lane_bytes, Base.aligned_sizeof(T) ÷ lane_bytes)
end

function dtype(::Type{Opaque{D,N}}) where {D,N}
    N == whole_bytes(D) || throw(ArgumentError("$(API.dtype_get_name(D)) does not have $N bytes"))
    haskey(TYPE_OF_DTYPE, D) && throw(ArgumentError("use $(TYPE_OF_DTYPE[D]), which is not opaque"))
    return D
end

function whole_bytes(dtype::UInt32)
    bits = Int(dtype >> 8 & 0xff) * Int(dtype >> 16)
    return bits % 8 == 0 ? bits ÷ 8 : 0
end

for (T, value) in NAMED_TYPES
    @eval dtype(::Type{$T}) = $value
end

"The Julia type for a `davit_dtype`, or for its name, such as `\"float8_e4m3fn\"`."
element_type(dtype::UInt32) = get(() -> Opaque{dtype,whole_bytes(dtype)}, TYPE_OF_DTYPE, dtype)
element_type(name::AbstractString) = element_type(API.dtype_parse(name))

function Base.show(io::IO, x::Opaque{D}) where {D}
    return print(io, API.dtype_get_name(D), "(0x", bytes2hex(reverse(x.bytes)), ")")
end

const LibraryReal = Union{Bool,LibraryInteger,RealFloat}

converted_by_library(::Type{T}, x) where {T} = only(copyto!(Array{T}(undef), wrap(Base.fill(x))))

Base.Float32(x::BFloat16) = reinterpret(Float32, UInt32(reinterpret(UInt16, x)) << 16)

# For each type, the values of all 256 bytes: a call for each number would take microseconds.
mutable struct Float8Table
    @atomic values::Vector{Float32}
end
const FLOAT8_TABLES = [Float8Table(Float32[]) for _ in FLOAT8_DTYPES]

function Base.Float32(x::Float8{D}) where {D}
    table = FLOAT8_TABLES[D-first(FLOAT8_DTYPES)+1]
    if isempty(@atomic table.values)
        every = map(byte -> reinterpret(Float8{D}, byte), 0x00:0xff)
        @atomic table.values = copyto!(Vector{Float32}(undef, 256), wrap(every))
    end
    return (@atomic table.values)[reinterpret(UInt8, x)+1]
end

Base.Float16(x::StorageFloat) = Float16(Float32(x))
Base.Float64(x::StorageFloat) = Float64(Float32(x))

# The library rounds once, where a way through Float32 would round twice.
BFloat16(x::LibraryReal) = converted_by_library(BFloat16, x)
BFloat16(x::BFloat16) = x
Float8{D}(x::LibraryReal) where {D} = converted_by_library(Float8{D}, x)
Float8{D}(x::Float8{D}) where {D} = x

Base.promote_rule(::Type{<:StorageFloat}, ::Type{<:Union{Integer,Float16,Float32}}) = Float32
Base.promote_rule(::Type{<:StorageFloat}, ::Type{<:StorageFloat}) = Float32
Base.promote_rule(::Type{<:StorageFloat}, ::Type{Float64}) = Float64
Base.:(==)(a::T, b::T) where {T<:StorageFloat} = Float32(a) == Float32(b)
Base.:(<)(a::T, b::T) where {T<:StorageFloat} = Float32(a) < Float32(b)
Base.:(<=)(a::T, b::T) where {T<:StorageFloat} = Float32(a) <= Float32(b)
Base.signbit(x::StorageFloat) = signbit(Float32(x))
Base.isfinite(x::StorageFloat) = isfinite(Float32(x))
Base.hash(x::StorageFloat, seed::UInt) = hash(Float32(x), seed)
Base.show(io::IO, x::BFloat16) = print(io, "BFloat16(", Float32(x), ")")
Base.show(io::IO, x::Float8{D}) where {D} = print(io, API.dtype_get_name(D), "(", Float32(x), ")")
