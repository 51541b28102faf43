// Moves the particles of an OpenGL vertex buffer with a kernel, and draws their trails to a PNG.
// The vertices never leave the GPU. Needs Free Pascal, an NVIDIA GPU, NVRTC and EGL.
//
//   fpc -dDAVIT_DYNAMIC -Fu../../bindings/pascal/src particles.dpr
//   ./particles particles.cu particles.png
program particles;

{$MODE DELPHI}

uses
  SysUtils, FPImage, FPWritePNG, Davit, Davit.Arrays, Davit.Kernels, Davit.OpenGL, HeadlessGL,
  TextFiles;

type
  TVector = array[0..2] of Single;
  TParticle = record
    Place, Colour: TVector;
  end;
  TTexel = array[0..3] of Single;

const
  Count = 6000;
  Frames = 400;
  TimeStep = 0.001;
  // Enough for the first cloud to settle on the attractor.
  SettlingSteps = 60000;
  Width = 480;
  Height = 420;
  // Texels along each side of a pixel, for smooth edges.
  Fineness = 3;

function NewVertexBuffer: UInt32;
begin
  glGenBuffers(1, Result);
  glBindBuffer(GL_ARRAY_BUFFER, Result);
  glBufferData(GL_ARRAY_BUFFER, Count * SizeOf(TParticle), nil, GL_DYNAMIC_DRAW);
  glVertexPointer(3, GL_FLOAT, SizeOf(TParticle), 0);
  glColorPointer(3, GL_FLOAT, SizeOf(TParticle), SizeOf(TVector));
  glEnableClientState(GL_VERTEX_ARRAY);
  glEnableClientState(GL_COLOR_ARRAY);
end;

// A texture in which the light of all that is drawn adds up, as in a long exposure.
function NewFilm: UInt32;
var
  Framebuffer: UInt32;
begin
  glGenTextures(1, Result);
  glBindTexture(GL_TEXTURE_2D, Result);
  glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA32F, Width * Fineness, Height * Fineness);
  glGenFramebuffers(1, Framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, Framebuffer);
  glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, Result, 0);
  glViewport(0, 0, Width * Fineness, Height * Fineness);
  glClear(GL_COLOR_BUFFER_BIT);
  glEnable(GL_BLEND);
  glBlendFunc(GL_ONE, GL_ONE);
  glOrtho(-1.6, 1.6, -0.74, 2.06, -5, 5);
  glRotated(-68, 1, 0, 0);
end;

procedure Animate(const ABuffer: IDavitGLBuffer; const AKernel: IDavitKernel);
var
  Vertices: IDavitTensor;
  Frame: Integer;
begin
  for Frame := 0 to Frames do
  begin
    Vertices := ABuffer.Map;
    try
      if Frame = 0 then
      begin
        TDavit.NewRng(42, Vertices).FillNormal(Vertices, 0, 0.1);
        AKernel.Launch(Count, [Vertices, Count, SettlingSteps, TimeStep, 0.0]);
      end
      else
        AKernel.Launch(Count, [Vertices, Count, 1, TimeStep, Sqr(Frame / Frames)]);
    finally
      ABuffer.Unmap;
    end;
    glDrawArrays(GL_POINTS, 0, Count);
  end;
  if glGetError() <> 0 then
    raise Exception.Create('OpenGL could not draw the particles');
end;

// One channel of a pixel. OpenGL's rows run upwards.
function Developed(const AFilm: TArray<TTexel>; X, Y, AChannel: Integer): Word;
const
  Exposure = 1.0;
  Night: TVector = (0.0004, 0.0006, 0.003);
var
  Light: Single;
  Row, Column: Integer;
begin
  Light := 0;
  for Row := (Height - 1 - Y) * Fineness to (Height - Y) * Fineness - 1 do
    for Column := X * Fineness to (X + 1) * Fineness - 1 do
      Light := Light + AFilm[Row * Width * Fineness + Column][AChannel] / Sqr(Fineness);
  Result := Round(High(Word) * Sqrt(1 - Exp(-Exposure * Light - Night[AChannel])));
end;

procedure SavePicture(const AFilm: TArray<TTexel>; const AFileName: string);
var
  Picture: TFPMemoryImage;
  Writer: TFPWriterPNG;
  X, Y: Integer;
begin
  Picture := TFPMemoryImage.Create(Width, Height);
  Writer := TFPWriterPNG.Create;
  try
    for Y := 0 to Height - 1 do
      for X := 0 to Width - 1 do
        Picture[X, Y] := FPColor(Developed(AFilm, X, Y, 0), Developed(AFilm, X, Y, 1),
          Developed(AFilm, X, Y, 2));
    Writer.WordSized := False;
    Picture.SaveToFile(AFileName, Writer);
  finally
    Writer.Free;
    Picture.Free;
  end;
end;

procedure Run(const ASourceFile, APictureFile: string);
var
  Context: IDavitContext;
  Buffer: IDavitGLBuffer;
  Film: IDavitGLTexture;
  Texels: IDavitTensor;
begin
  // Where there is no GPU this says why, which EGL would not.
  TDavit.Device('gpu');
  StartOpenGL;
  Context := TDavitGL.Context;
  Buffer := TDavitGL.RegisterBuffer(NewVertexBuffer);
  Film := TDavitGL.RegisterTexture(NewFilm);

  Animate(Buffer, TDavitModule.Compile(ReadText(ASourceFile), Context).Kernel('move'));
  Texels := TDavit.Empty(Film.Shape, Film.DType, Context);
  Film.CopyTo(Texels);
  Film.Unregister;
  Buffer.Unregister;

  SavePicture(TDavitArray<TTexel>.FromTensor(Texels), APictureFile);
  WriteLn('drew ', Count, ' particles on ', Context.Device.DeviceLabel, ' to ', APictureFile);
end;

begin
  try
    if ParamCount <> 2 then
      raise Exception.Create('expected two arguments, the file particles.cu and the PNG to write');
    Run(ParamStr(1), ParamStr(2));
  except
    on E: Exception do
    begin
      WriteLn(ErrOutput, 'error: ', E.Message);
      ExitCode := 1;
    end;
  end;
end.
