// Against the stand-in's OpenGL. The particle example is the test with a real one.
unit OpenGLTests;

interface

implementation

uses
  SysUtils, testregistry, Fixtures, Davit, Davit.Arrays, Davit.OpenGL;

type
  TNoOpenGLTests = class(TDavitTests)
  published
    procedure NoContextIsAClearError;
  end;

  TOpenGLTests = class(TDavitTests)
  published
    procedure AMappedBufferIsATensorUntilItIsUnmapped;
    procedure AReadOnlyBufferRefusesWrites;
    procedure ATextureTakesAndGivesTensors;
  end;

const
  // What the stand-in starts with.
  BufferName = 1;
  TextureName = 2;

procedure TNoOpenGLTests.NoContextIsAClearError;
begin
  Gpu;
  try TDavitGL.Context; Missed; except Caught(TDavitCode.Unavailable, 'OpenGL'); end;
  try TDavitGL.RegisterBuffer(1, [], Cpu); Missed; except Caught(TDavitCode.Unsupported); end;
end;

procedure TOpenGLTests.AMappedBufferIsATensorUntilItIsUnmapped;
var
  Buffer: IDavitGLBuffer;
  Mapped: IDavitTensor;
begin
  Buffer := TDavitGL.RegisterBuffer(BufferName);
  AssertEquals(TDavitGL.Context.Id, Buffer.Context.Id);
  Mapped := Buffer.Map(TDavitDType.Int32);
  AssertEquals('int32[1024] on cuda:0', Mapped.Describe);
  AssertTrue(Buffer.IsMapped);
  try Buffer.Map; Missed; except Caught(TDavitCode.InvalidArgument, 'mapped'); end;
  TDavitInt32s.Write(Mapped.Slice(0, 0, 2), [7, 8]);
  Buffer.Unmap;
  AssertFalse(Buffer.IsMapped);
  try Mapped.Clear; Missed; except Caught(TDavitCode.InvalidHandle); end;
  AssertValues([7, 8], Buffer.Map(TDavitDType.Int32).Slice(0, 0, 2));
  Buffer.Unregister;
  try Buffer.Map; Missed; except Caught(TDavitCode.InvalidHandle); end;
end;

procedure TOpenGLTests.AReadOnlyBufferRefusesWrites;
var
  Buffer: IDavitGLBuffer;
begin
  Buffer := TDavitGL.RegisterBuffer(BufferName, [TDavitGraphicsFlag.ReadOnly]);
  try Buffer.Map.Clear; Missed; except Caught(TDavitCode.ReadOnly); end;
end;

procedure TOpenGLTests.ATextureTakesAndGivesTensors;
var
  Texture: IDavitGLTexture;
  Written, Read: IDavitTensor;
begin
  Texture := TDavitGL.RegisterTexture(TextureName);
  AssertAxes([4, 8, 4], Texture.Shape);
  Written := TDavit.NewRng(1, Cpu).Integers(Texture.Shape, 0, 255, Texture.DType);
  Read := TDavit.ZerosLike(Written);
  Texture.CopyFrom(Written);
  Texture.CopyTo(Read);
  AssertSameBits(Written, Read);
  try Texture.CopyFrom(Read.At(0, 0)); Missed; except Caught(TDavitCode.InvalidArgument); end;
  Texture.Unregister;
end;

initialization
  if Pos('gl=', GetEnvironmentVariable('DAVIT_STAND_IN')) > 0 then
    RegisterTest(TOpenGLTests)
  else
    RegisterTest(TNoOpenGLTests);
end.
