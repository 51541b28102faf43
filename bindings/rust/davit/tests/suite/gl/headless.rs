//! An OpenGL context with no window, holding what the stand-in's does: one buffer and one texture.

use crate::support::is_stand_in;
use libloading::Library;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};

pub const BUFFER_BYTES: usize = 4096;
pub const TEXTURE_SHAPE: [usize; 3] = [4, 8, 4];
pub const TEXTURE_2D: u32 = 0x0DE1;

const EGL_PLATFORM_DEVICE: u32 = 0x313F;
const EGL_OPENGL_API: u32 = 0x30A2;
const ARRAY_BUFFER: u32 = 0x8892;
const DYNAMIC_DRAW: u32 = 0x88E8;
const RGBA: u32 = 0x1908;
const RGBA8: u32 = 0x8058;
const UNSIGNED_BYTE: u32 = 0x1401;

type Pointer = *mut c_void;
type Lookup = unsafe extern "C" fn(*const c_char) -> Pointer;

/// Calls a function of EGL or OpenGL by its name, with each argument's type after it.
macro_rules! call {
    ($lookup:expr, $name:literal($($value:expr => $type:ty),*) $(-> $result:ty)?) => {{
        let name: &CStr = $name;
        type Function = unsafe extern "C" fn($($type),*) $(-> $result)?;
        unsafe { std::mem::transmute::<Pointer, Function>($lookup(name.as_ptr()))($($value),*) }
    }};
}

pub struct Scene {
    pub buffer: u32,
    pub texture: u32,
    /// The stand-in has no OpenGL to call.
    lookup: Option<Lookup>,
}

fn make_current() -> Result<Lookup, &'static str> {
    let library = unsafe { Library::new("libEGL.so.1") }.map_err(|_| "there is no libEGL")?;
    let egl: Lookup = *unsafe { Box::leak(Box::new(library)).get("eglGetProcAddress") }.unwrap();
    let (mut device, mut count) = (null_mut(), 0);
    call!(egl, c"eglQueryDevicesEXT"(1 => i32, &mut device => *mut Pointer, &mut count => *mut i32) -> u32);
    let display = call!(egl, c"eglGetPlatformDisplayEXT"(
        EGL_PLATFORM_DEVICE => u32, device => Pointer, null() => *const i32) -> Pointer);
    call!(egl, c"eglInitialize"(display => Pointer, null_mut() => Pointer, null_mut() => Pointer) -> u32);
    call!(egl, c"eglBindAPI"(EGL_OPENGL_API => u32) -> u32);
    let none = null_mut();
    let context = call!(egl, c"eglCreateContext"(
        display => Pointer, none => Pointer, none => Pointer, none => Pointer) -> Pointer);
    let is_current = call!(egl, c"eglMakeCurrent"(
        display => Pointer, none => Pointer, none => Pointer, context => Pointer) -> u32);
    if is_current == 0 || context.is_null() { Err("EGL gives no context") } else { Ok(egl) }
}

impl Scene {
    pub fn new() -> Result<Self, &'static str> {
        if is_stand_in() {
            return Ok(Self { buffer: 1, texture: 2, lookup: None });
        }
        let gl = make_current()?;
        let (mut buffer, mut texture) = (0, 0);
        call!(gl, c"glGenBuffers"(1 => i32, &mut buffer => *mut u32));
        call!(gl, c"glBindBuffer"(ARRAY_BUFFER => u32, buffer => u32));
        call!(gl, c"glBufferData"(
            ARRAY_BUFFER => u32, BUFFER_BYTES => usize, null_mut() => Pointer, DYNAMIC_DRAW => u32));
        call!(gl, c"glGenTextures"(1 => i32, &mut texture => *mut u32));
        call!(gl, c"glBindTexture"(TEXTURE_2D => u32, texture => u32));
        let [height, width, _] = TEXTURE_SHAPE.map(|extent| extent as i32);
        call!(gl, c"glTexStorage2D"(
            TEXTURE_2D => u32, 1 => i32, RGBA8 => u32, width => i32, height => i32));
        Ok(Self { buffer, texture, lookup: Some(gl) })
    }

    /// The buffer as OpenGL sees it.
    pub fn read_buffer(&self) -> Option<Vec<u8>> {
        let (gl, mut bytes) = (self.lookup?, vec![0; BUFFER_BYTES]);
        call!(gl, c"glGetBufferSubData"(
            ARRAY_BUFFER => u32, 0 => usize, BUFFER_BYTES => usize, bytes.as_mut_ptr() => *mut u8));
        Some(bytes)
    }

    /// The texture as OpenGL sees it.
    pub fn read_texture(&self) -> Option<Vec<u8>> {
        let (gl, mut bytes) = (self.lookup?, vec![0; TEXTURE_SHAPE.iter().product()]);
        call!(gl, c"glGetTexImage"(TEXTURE_2D => u32, 0 => i32, RGBA => u32, UNSIGNED_BYTE => u32,
            bytes.as_mut_ptr() => *mut u8));
        Some(bytes)
    }
}
