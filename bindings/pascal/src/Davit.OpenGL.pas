// OpenGL's buffers and textures as tensors. It needs no OpenGL unit, so any will do beside it. The
// resource's OpenGL context must be current on the calling thread.
unit Davit.OpenGL;

{$I davit.inc}

interface

uses
  Davit, Davit.Raw;

type
  TDavitGraphicsFlag = Davit.Raw.TDavitGraphicsFlag;

  IDavitGLResource = interface(IDavitPlace)
    ['{109FC879-B209-4FE3-A762-FBDD01F08684}']
    // Call it before deleting the OpenGL object. A resource that is only dropped stays registered
    // until a thread with an OpenGL context next registers, synchronizes or trims.
    procedure Unregister;
  end;

  IDavitGLBuffer = interface(IDavitGLResource)
    ['{DC3C6EE5-5A7C-41DF-80D8-7F4B4D37302F}']
    function GetIsMapped: Boolean;
    // Takes the buffer from OpenGL, as one axis of all that fits. Unmap in a finally block.
    function Map(ADType: TDavitDType = TDavitDType.Float32;
      const AStream: IDavitStream = nil): IDavitTensor;
    // Gives it back, after the work on it. The tensor and its views go stale.
    procedure Unmap(const AStream: IDavitStream = nil);
    property IsMapped: Boolean read GetIsMapped;
  end;

  IDavitGLTexture = interface(IDavitGLResource)
    ['{87148D1E-8670-4296-B90F-B5BFDC8F9441}']
    function GetShape: TDavitAxes;
    function GetDType: TDavitDType;
    // Copy from and to a tensor of its shape and type, on any device. Row 0 is OpenGL's row 0.
    procedure CopyFrom(const ASource: IDavitTensor; const AStream: IDavitStream = nil);
    procedure CopyTo(const ADestination: IDavitTensor; const AStream: IDavitStream = nil);
    // [height, width, channels]
    property Shape: TDavitAxes read GetShape;
    property DType: TDavitDType read GetDType;
  end;

  // Here a nil place is TDavitGL.Context, even inside a push.
  TDavitGL = class sealed
  public
    // Of the GPU that drives this thread's current OpenGL context.
    class function Context: IDavitContext; static;
    // A buffer that already has its storage, from glBufferData for instance.
    class function RegisterBuffer(ABuffer: UInt32; AFlags: TDavitGraphicsFlags = [];
      const APlace: IDavitPlace = nil): IDavitGLBuffer; static;
    // The target is GL_TEXTURE_2D, for which 0 stands, GL_TEXTURE_RECTANGLE or GL_RENDERBUFFER.
    class function RegisterTexture(ATexture: UInt32; ATarget: UInt32 = 0;
      const APlace: IDavitPlace = nil): IDavitGLTexture; static;
  end;

implementation

uses
  Davit.Calls;

type
  TResource = class(TDavitObject, IDavitGLResource)
  public
    procedure Unregister;
  end;

  TBuffer = class(TResource, IDavitGLBuffer)
  public
    function GetIsMapped: Boolean;
    function Map(ADType: TDavitDType; const AStream: IDavitStream): IDavitTensor;
    procedure Unmap(const AStream: IDavitStream);
  end;

  TTexture = class(TResource, IDavitGLTexture)
  public
    function GetShape: TDavitAxes;
    function GetDType: TDavitDType;
    procedure CopyFrom(const ASource: IDavitTensor; const AStream: IDavitStream);
    procedure CopyTo(const ADestination: IDavitTensor; const AStream: IDavitStream);
  end;

procedure TResource.Unregister;
begin
  DavitGraphicsUnregister(FHandle);
end;

function TBuffer.GetIsMapped: Boolean;
begin
  Result := DavitGraphicsGetInfo(FHandle).is_mapped <> 0;
end;

function TBuffer.Map(ADType: TDavitDType; const AStream: IDavitStream): IDavitTensor;
begin
  Result := TensorFromHandle(DavitGraphicsMap(FHandle, ADType, HandleOf(AStream)));
end;

procedure TBuffer.Unmap(const AStream: IDavitStream);
begin
  DavitGraphicsUnmap(FHandle, HandleOf(AStream));
end;

function TTexture.GetShape: TDavitAxes;
var
  Info: TDavitGraphicsInfo;
begin
  Info := DavitGraphicsGetInfo(FHandle);
  Result := TDavitAxes.Create(Info.height, Info.width, Info.channels);
end;

function TTexture.GetDType: TDavitDType;
begin
  Result := DavitGraphicsGetInfo(FHandle).dtype;
end;

procedure TTexture.CopyFrom(const ASource: IDavitTensor; const AStream: IDavitStream);
begin
  DavitGraphicsWriteTexture(FHandle, HandleOf(ASource), HandleOf(AStream));
end;

procedure TTexture.CopyTo(const ADestination: IDavitTensor; const AStream: IDavitStream);
begin
  DavitGraphicsReadTexture(FHandle, HandleOf(ADestination), HandleOf(AStream));
end;

class function TDavitGL.Context: IDavitContext;
begin
  Result := ContextFromHandle(DavitGLGetContext);
end;

class function TDavitGL.RegisterBuffer(ABuffer: UInt32; AFlags: TDavitGraphicsFlags;
  const APlace: IDavitPlace): IDavitGLBuffer;
begin
  Result := TBuffer.Create(DavitGLRegisterBuffer(HandleOf(APlace), ABuffer, AFlags));
end;

class function TDavitGL.RegisterTexture(ATexture, ATarget: UInt32;
  const APlace: IDavitPlace): IDavitGLTexture;
begin
  Result := TTexture.Create(DavitGLRegisterTexture(HandleOf(APlace), ATexture, ATarget));
end;

end.
