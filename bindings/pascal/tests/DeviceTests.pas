unit DeviceTests;

interface

implementation

uses
  SysUtils, TypInfo, testregistry, Fixtures, Davit;

type
  TProcessTests = class(TDavitTests)
  private
    FLog: string;
    procedure Log(ALevel: TDavitLogLevel; const AMessage: string);
  published
    procedure BackendsSayWhyTheyAreUnavailable;
    procedure AnUnknownDeviceRaisesItsOwnClass;
    procedure TheDefaultDeviceCanBeSet;
    procedure ARankWrapsAround;
    procedure EightyGiBAreReadExactly;
    procedure AGpuHasItsProperties;
    procedure ThreadCountIsKept;
    procedure TheLogReachesAMethod;
    procedure TypesHaveNames;
  end;

  TDeviceTests = class(TOnEachDevice)
  published
    procedure EveryWayGivesOneObject;
    procedure AClaimIsExclusive;
    procedure SizesHave64Bits;
  end;

procedure TProcessTests.BackendsSayWhyTheyAreUnavailable;
var
  Backend: TDavitBackend;
begin
  AssertEquals(2, Length(TDavit.Backends));
  for Backend in TDavit.Backends do
  begin
    AssertEquals(Backend.Availability = TDavitAvailability.Available, Backend.Reason = '');
    AssertEquals(Length(TDavit.Devices(Backend.Name)), Backend.DeviceCount);
  end;
end;

procedure TProcessTests.AnUnknownDeviceRaisesItsOwnClass;
begin
  ExpectException(EDavitUnavailable);
  TDavit.Device('Voodoo 2');
end;

procedure TProcessTests.TheDefaultDeviceCanBeSet;
var
  Reason: string;
begin
  Reason := TDavit.DefaultDeviceReason;
  TDavit.SetDefaultDevice(Cpu);
  try
    AssertTrue(TDavit.DefaultDevice = Cpu);
    AssertTrue(TDavit.Empty([1]).Device = Cpu);
    AssertFalse(TDavit.DefaultDeviceReason = Reason);
  finally
    TDavit.SetDefaultDevice(nil);
  end;
  AssertEquals(Reason, TDavit.DefaultDeviceReason);
end;

procedure TProcessTests.ARankWrapsAround;
begin
  AssertTrue(Gpu(1) = TDavit.SelectDevice(TDavitSelection.Rank, Length(TDavit.Devices('gpu')) + 1));
end;

procedure TProcessTests.EightyGiBAreReadExactly;
begin
  NeedStandIn;
  AssertEquals(Int64(80) shl 30, Gpu(1).TotalMemory);
  AssertEquals(Int64(80) shl 30, GetInt64Prop(Gpu(1).Properties, 'TotalMemory'));
  Gpu(1).Context.Trim;
  AssertEquals(Int64(80) shl 30, Gpu(1).FreeMemory);
end;

procedure TProcessTests.AGpuHasItsProperties;
const
  WarpSizeAttribute = 10;
begin
  AssertTrue(Gpu.IsGpu);
  AssertEquals('cuda', Gpu.Properties.Backend);
  AssertEquals('GPU-', Copy(Gpu.Properties.Uuid, 1, 4));
  AssertEquals(32, Gpu.Properties.WarpSize);
  AssertEquals(32, Gpu.Attribute(WarpSizeAttribute));
  AssertEquals(1024, Gpu.Properties.MaxBlockX);
  AssertEquals(64, Gpu.Properties.MaxBlockZ);
  AssertEquals(65535, GetInt64Prop(Gpu.Properties, 'MaxGridY'));
  AssertTrue(Gpu.FreeMemory > High(UInt32));
  AssertTrue(Gpu.FreeMemory <= Gpu.TotalMemory);
end;

procedure TProcessTests.ThreadCountIsKept;
begin
  TDavit.SetThreadCount(3);
  AssertEquals(3, TDavit.ThreadCount);
  TDavit.SetThreadCount(0);
end;

procedure TProcessTests.Log(ALevel: TDavitLogLevel; const AMessage: string);
begin
  if ALevel = TDavitLogLevel.Info then
    FLog := FLog + AMessage;
end;

procedure TProcessTests.TheLogReachesAMethod;
var
  Device: IDavitDevice;
begin
  Device := Gpu;
  TDavit.SetLog({$IFDEF IN_OBJFPC}@{$ENDIF}Log, TDavitLogLevel.Info);
  Device.NewContext.Close;
  TDavit.SetLog(nil);
  AssertTrue(FLog, Pos(Device.Id, FLog) > 0);
  FLog := '';
  Device.NewContext.Close;
  AssertEquals('', FLog);
end;

procedure TProcessTests.TypesHaveNames;
begin
  AssertTrue(TDavit.ParseDType('bfloat16') = TDavitDType.BFloat16);
  AssertEquals('float8_e4m3fn', TDavit.DTypeName(TDavit.ParseDType('float8_e4m3fn')));
end;

procedure TDeviceTests.EveryWayGivesOneObject;
begin
  AssertTrue(Device.Suitable);
  AssertTrue(Device = TDavit.Device(Device.Id));
  AssertTrue(Device = TDavit.Device(Device.DeviceLabel));
  AssertTrue(Device = Device.Context.Device);
  AssertTrue(Device = TDavit.SelectDevice(TDavitSelection.Index, Device.Index,
    Device.Properties.Backend));
  AssertTrue(Device.CanAccess(Device));
end;

procedure TDeviceTests.AClaimIsExclusive;
begin
  Device.Claim;
  try
    AssertTrue(Device.IsClaimed);
    try Device.Claim; Missed; except Caught(TDavitCode.Unavailable); end;
  finally
    Device.Unclaim;
  end;
  AssertFalse(Device.IsClaimed);
end;

procedure TDeviceTests.SizesHave64Bits;
const
  Size = Int64(1) shl 32 + 16;
var
  Tensor: IDavitTensor;
begin
  Tensor := TDavit.Empty([1], TDavitDType.UInt8, Device).Broadcast([Size]);
  AssertEquals(Size, Tensor.ByteCount);
  AssertAxes([Size], Tensor.Shape);
  AssertEquals('uint8[4294967312] on ' + Device.Id, Tensor.Describe);
end;

initialization
  RegisterTest(TProcessTests);
  RegisterOnEachDevice(TDeviceTests);
end.
