// An OpenGL context with no window, through EGL, and the few functions that the particle example
// calls. All is loaded at run time. A program with a window uses its own toolkit's instead.
unit HeadlessGL;

{$MODE DELPHI}

interface

const
  GL_POINTS = 0;
  GL_ONE = 1;
  GL_BLEND = $0BE2;
  GL_TEXTURE_2D = $0DE1;
  GL_FLOAT = $1406;
  GL_COLOR_BUFFER_BIT = $4000;
  GL_VERTEX_ARRAY = $8074;
  GL_COLOR_ARRAY = $8076;
  GL_RGBA32F = $8814;
  GL_ARRAY_BUFFER = $8892;
  GL_DYNAMIC_DRAW = $88E8;
  GL_COLOR_ATTACHMENT0 = $8CE0;
  GL_FRAMEBUFFER = $8D40;

var
  glGenBuffers, glGenTextures, glGenFramebuffers: procedure(Count: Int32; out Name: UInt32); cdecl;
  glBindBuffer, glBindTexture, glBindFramebuffer: procedure(Target, Name: UInt32); cdecl;
  glBufferData: procedure(Target: UInt32; Size: NativeInt; Data: Pointer; Usage: UInt32); cdecl;
  glTexStorage2D: procedure(Target: UInt32; Levels: Int32; Format: UInt32; W, H: Int32); cdecl;
  glFramebufferTexture: procedure(Target, Attachment, Texture: UInt32; Level: Int32); cdecl;
  glViewport: procedure(X, Y, W, H: Int32); cdecl;
  glEnable, glEnableClientState, glClear: procedure(What: UInt32); cdecl;
  glBlendFunc: procedure(Source, Destination: UInt32); cdecl;
  glOrtho: procedure(Left, Right, Bottom, Top, Nearest, Farthest: Double); cdecl;
  glRotated: procedure(Degrees, X, Y, Z: Double); cdecl;
  glVertexPointer, glColorPointer: procedure(Size: Int32; Kind: UInt32; Stride: Int32;
    Offset: NativeInt); cdecl;
  glDrawArrays: procedure(Mode: UInt32; First, Count: Int32); cdecl;
  glGetError: function: UInt32; cdecl;

// Makes a context current on this thread, on a GPU that has CUDA, and fills in the functions above.
// It masks the thread's floating-point traps, which OpenGL drivers do not expect.
procedure StartOpenGL;

implementation

uses
  SysUtils, Math, DynLibs;

const
  EglLibrary = 'libEGL.so.1';
  EGL_OPENGL_API = $30A2;
  EGL_PLATFORM_DEVICE_EXT = $313F;
  EGL_CUDA_DEVICE_NV = $323A;

var
  eglGetProcAddress: function(Name: PAnsiChar): Pointer; cdecl;
  eglQueryDevicesEXT: function(Capacity: Int32; Devices: PPointer; out Count: Int32): UInt32; cdecl;
  eglQueryDeviceAttribEXT: function(Device: Pointer; Name: Int32;
    out Value: NativeInt): UInt32; cdecl;
  eglGetPlatformDisplayEXT: function(Kind: UInt32; Device, Attributes: Pointer): Pointer; cdecl;
  eglInitialize: function(Display, Major, Minor: Pointer): UInt32; cdecl;
  eglBindAPI: function(Api: UInt32): UInt32; cdecl;
  eglCreateContext: function(Display, Config, Shared, Attributes: Pointer): Pointer; cdecl;
  eglMakeCurrent: function(Display, Drawn, Read, Context: Pointer): UInt32; cdecl;
  eglGetError: function: Int32; cdecl;

procedure Load(out ARoutine; AName: PAnsiChar);
begin
  Pointer(ARoutine) := eglGetProcAddress(AName);
  if Pointer(ARoutine) = nil then
    raise Exception.CreateFmt('EGL has no %s; is the GPU''s OpenGL driver installed?', [AName]);
end;

procedure LoadEgl;
var
  Egl: TLibHandle;
begin
  Egl := LoadLibrary(EglLibrary);
  if Egl <> NilHandle then
    eglGetProcAddress := GetProcAddress(Egl, 'eglGetProcAddress');
  if not Assigned(eglGetProcAddress) then
    raise Exception.CreateFmt('cannot load EGL (%s); on Debian, install libegl1',
      [GetLoadErrorStr]);
  Load(eglQueryDevicesEXT, 'eglQueryDevicesEXT');
  Load(eglQueryDeviceAttribEXT, 'eglQueryDeviceAttribEXT');
  Load(eglGetPlatformDisplayEXT, 'eglGetPlatformDisplayEXT');
  Load(eglInitialize, 'eglInitialize');
  Load(eglBindAPI, 'eglBindAPI');
  Load(eglCreateContext, 'eglCreateContext');
  Load(eglMakeCurrent, 'eglMakeCurrent');
  Load(eglGetError, 'eglGetError');
end;

procedure LoadOpenGL;
begin
  Load(glGenBuffers, 'glGenBuffers');
  Load(glGenTextures, 'glGenTextures');
  Load(glGenFramebuffers, 'glGenFramebuffers');
  Load(glBindBuffer, 'glBindBuffer');
  Load(glBindTexture, 'glBindTexture');
  Load(glBindFramebuffer, 'glBindFramebuffer');
  Load(glBufferData, 'glBufferData');
  Load(glTexStorage2D, 'glTexStorage2D');
  Load(glFramebufferTexture, 'glFramebufferTexture');
  Load(glViewport, 'glViewport');
  Load(glEnable, 'glEnable');
  Load(glEnableClientState, 'glEnableClientState');
  Load(glClear, 'glClear');
  Load(glBlendFunc, 'glBlendFunc');
  Load(glOrtho, 'glOrtho');
  Load(glRotated, 'glRotated');
  Load(glVertexPointer, 'glVertexPointer');
  Load(glColorPointer, 'glColorPointer');
  Load(glDrawArrays, 'glDrawArrays');
  Load(glGetError, 'glGetError');
end;

function CudaDevice: Pointer;
var
  Devices: array[0..31] of Pointer;
  Count, I: Int32;
  Number: NativeInt;
begin
  if eglQueryDevicesEXT(Length(Devices), @Devices[0], Count) <> 0 then
    for I := 0 to Count - 1 do
      if eglQueryDeviceAttribEXT(Devices[I], EGL_CUDA_DEVICE_NV, Number) <> 0 then
        Exit(Devices[I]);
  raise Exception.Create('EGL knows no GPU that has CUDA; is NVIDIA''s OpenGL driver installed?');
end;

procedure StartOpenGL;
var
  Display, Context: Pointer;
begin
  SetExceptionMask([Low(TFPUException)..High(TFPUException)]);
  LoadEgl;
  Display := eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, CudaDevice, nil);
  Context := nil;
  if (eglInitialize(Display, nil, nil) <> 0) and (eglBindAPI(EGL_OPENGL_API) <> 0) then
    Context := eglCreateContext(Display, nil, nil, nil);
  if (Context = nil) or (eglMakeCurrent(Display, nil, nil, Context) = 0) then
    raise Exception.CreateFmt('cannot make an OpenGL context: EGL error $%x', [eglGetError()]);
  LoadOpenGL;
end;

end.
