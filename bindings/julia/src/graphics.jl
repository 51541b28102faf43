# OpenGL's context belongs to a thread, so call these from a task that stays on that thread.

"The primary context of the GPU that drives this thread's OpenGL context."
gl_context() = Context(API.gl_get_context())

abstract type GLResource <: Resource end

gl_place(device) = device === nothing ? NO_HANDLE : place_for(device)

"""
    GLBuffer(name; readonly = false, discard = false, device)

Registers an OpenGL buffer that has its storage. `discard` promises that each mapping writes all of
it. `close` it before OpenGL deletes it.
"""
struct GLBuffer <: GLResource
    handle::Handle

    function GLBuffer(
        name::Integer;
        readonly::Bool = false,
        discard::Bool = false,
        device = nothing,
    )
        flags = flag_if(readonly, Raw.DAVIT_GRAPHICS_READ_ONLY)
        flags |= flag_if(discard, Raw.DAVIT_GRAPHICS_DISCARD)
        return new(API.gl_register_buffer(gl_place(device), name, flags))
    end
end

"""
    GLTexture(name; target = GL_TEXTURE_2D, device)

Registers a 2-D OpenGL texture, whose `size` is `(channels, width, height)`. `copyto!` works both
ways with an array of that size and of its `eltype`. `close` it before OpenGL deletes it.
"""
struct GLTexture <: GLResource
    handle::Handle

    function GLTexture(name::Integer; target::Integer = 0, device = nothing)
        return new(API.gl_register_texture(gl_place(device), name, target))
    end
end

properties(resource::GLResource) = describe(API.graphics_get_info(resource))

"Unregisters an OpenGL resource, unmapping it first if need be."
Base.close(resource::GLResource) = API.graphics_unregister(resource)

"""
    map_buffer(buffer, T) -> DavitVector{T}
    map_buffer(f, buffer, T)

Takes a buffer from OpenGL until [`unmap_buffer`](@ref), or while `f(vector)` runs. After that the
vector and its views are stale.
"""
function map_buffer(buffer::GLBuffer, ::Type{T}) where {T}
    return DavitVector{T}(API.graphics_map(buffer, dtype(T), stream_for(nothing, buffer.handle)))
end

function map_buffer(f, buffer::GLBuffer, ::Type{T}) where {T}
    vector = map_buffer(buffer, T)
    try
        return f(vector)
    finally
        unmap_buffer(buffer)
    end
end

"Gives a buffer back to OpenGL, whose later commands follow Davit's work on it."
unmap_buffer(buffer::GLBuffer) = API.graphics_unmap(buffer, stream_for(nothing, buffer.handle))

function Base.size(texture::GLTexture)
    (; channels, width, height) = API.graphics_get_info(texture)
    return (channels, width, height)
end

Base.eltype(texture::GLTexture) = element_type(API.graphics_get_info(texture).dtype)
Base.Array(texture::GLTexture) = copyto!(Array{eltype(texture)}(undef, size(texture)), texture)

function Base.copyto!(texture::GLTexture, source::AbstractArray)
    with_view(readable(eltype(source), source)) do x
        API.graphics_write_texture(texture, x.handle, stream_for(nothing, texture.handle))
    end
    return texture
end

function Base.copyto!(destination::AbstractArray, texture::GLTexture)
    with_view(wrappable(destination)) do x
        API.graphics_read_texture(texture, x.handle, stream_for(nothing, texture.handle))
    end
    return destination
end
