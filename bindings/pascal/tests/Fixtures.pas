// What the tests share. Like them it names no mode, so that it is compiled in each.
unit Fixtures;

interface

uses
  SysUtils, fpcunit, Davit;

const
  // A test that is ignored for this reason is for another device or driver, and is not reported.
  Elsewhere = 'elsewhere';

type
  // Fails a test that leaves a handle, a push or an export behind.
  TDavitTests = class(TTestCase)
  private
    FBefore: TDavitReportCounts;
  protected
    procedure SetUp; override;
    procedure TearDown; override;
    // For: try Something; Missed; except Caught(Code, 'part of the message'); end;
    procedure Missed;
    procedure Caught(ACode: TDavitCode; const AWords: string = '');
    procedure AssertAxes(const AExpected, AActual: array of Int64);
    // Compares a tensor of Int32, in row-major order.
    procedure AssertValues(const AExpected: array of Int32; const ATensor: IDavitTensor);
    procedure AssertSameBits(const AExpected, AActual: IDavitTensor);
    // These leave the test to another run where they cannot give what it needs.
    function Gpu(AIndex: Integer = 0): IDavitDevice;
    procedure NeedStandIn;
  end;

  // Runs once for each device.
  TOnEachDevice = class(TDavitTests)
  protected
    Device: IDavitDevice;
    procedure NeedKernels;
    procedure NeedGpu;
    // 0, 1, 2 and so on, as Int32 on the device.
    function Counting(const AShape: array of Int64): IDavitTensor;
  end;
  TOnEachDeviceClass = class of TOnEachDevice;

  // Counts the objects of its class that are alive.
  TOwner = class(TInterfacedObject)
  public
    class var Alive: Integer;
    constructor Create;
    destructor Destroy; override;
  end;

var
  // Around the first look at the devices, which starts the driver.
  FloatControlAtStart, FloatControlAfterDriver: UInt64;
  // Before any test has started a thread.
  WasMultiThreadAtStart: Boolean;

function Cpu: IDavitDevice;
function IsStandIn: Boolean;
function MustHaveGpu: Boolean;
// The thread's traps, rounding and flush mode.
function FloatControl: UInt64;
procedure RegisterOnEachDevice(AClass: TOnEachDeviceClass);
// Finds the devices, and adds the suites that run on each.
procedure StartDevices;

implementation

uses
  Math, testregistry, Davit.Arrays;

var
  DeviceSuites: array of TOnEachDeviceClass;

function Cpu: IDavitDevice;
begin
  Result := TDavit.Device('cpu');
end;

function IsStandIn: Boolean;
begin
  Result := GetEnvironmentVariable('DAVIT_TEST_DRIVER') = 'stand-in';
end;

function MustHaveGpu: Boolean;
begin
  Result := GetEnvironmentVariable('DAVIT_TEST_DRIVER') = 'real';
end;

function FloatControl: UInt64;
const
  StatusFlags = $3F;
var
  Trap: TFPUException;
begin
  Result := Ord(GetRoundMode);
  for Trap in GetExceptionMask do
    Result := Result or (4 shl Ord(Trap));
{$IFDEF CPUX86_64}
  Result := Result or (UInt64(Get8087CW) shl 16) or (UInt64(GetMXCSR or StatusFlags) shl 32);
{$ENDIF}
end;

procedure RegisterOnEachDevice(AClass: TOnEachDeviceClass);
begin
  Insert(AClass, DeviceSuites, Length(DeviceSuites));
end;

procedure StartDevices;
var
  Devices: TDavitDevices;
  Device: IDavitDevice;
  Tests: TOnEachDeviceClass;
  Suite: TTestSuite;
  I: Integer;
begin
  WasMultiThreadAtStart := IsMultiThread;
  FloatControlAtStart := FloatControl;
  Devices := TDavit.Devices;
  for Device in Devices do
    Device.Context.Synchronize;
  FloatControlAfterDriver := FloatControl;
  for Tests in DeviceSuites do
    for Device in Devices do
    begin
      Suite := TTestSuite.Create(Tests, Format('%s[%s]', [Tests.ClassName, Device.Id]));
      for I := 0 to Suite.ChildTestCount - 1 do
      begin
        (Suite[I] as TOnEachDevice).Device := Device;
        Suite[I].TestSuiteName := Suite.TestName;
      end;
      GetTestRegistry.AddTest(Suite);
    end;
end;

procedure TDavitTests.SetUp;
begin
  FBefore := TDavit.LiveCounts;
end;

procedure TDavitTests.TearDown;
begin
  TDavit.Synchronize;
  AssertEquals('handles: ' + TDavit.LiveReport, FBefore.handles, TDavit.LiveCounts.handles);
  AssertEquals('pushes', FBefore.pushes, TDavit.LiveCounts.pushes);
  AssertEquals('exports', FBefore.exports_, TDavit.LiveCounts.exports_);
  AssertEquals('owners', 0, TOwner.Alive);
end;

procedure TDavitTests.Missed;
begin
  Fail('nothing was raised');
end;

procedure TDavitTests.Caught(ACode: TDavitCode; const AWords: string);
var
  Text: string;
begin
  Text := (ExceptObject as Exception).Message;
  if not (ExceptObject is EDavitError) or (EDavitError(ExceptObject).Code <> ACode)
    or ((AWords <> '') and (Pos(AWords, Text) = 0)) then
    Fail(Format('expected code %d with "%s"; got %s: %s',
      [Ord(ACode), AWords, ExceptObject.ClassName, Text]), get_caller_addr(get_frame));
end;

procedure TDavitTests.AssertAxes(const AExpected, AActual: array of Int64);
var
  I: Integer;
begin
  AssertEquals('rank', Length(AExpected), Length(AActual));
  for I := 0 to High(AExpected) do
    AssertEquals('axis ' + IntToStr(I), AExpected[I], AActual[I]);
end;

procedure TDavitTests.AssertValues(const AExpected: array of Int32; const ATensor: IDavitTensor);
var
  Actual: array of Int32;
  I: Integer;
begin
  Actual := nil;
  SetLength(Actual, Length(AExpected));
  TDavitInt32s.Read(ATensor, Actual);
  for I := 0 to High(AExpected) do
    AssertEquals('element ' + IntToStr(I), AExpected[I], Actual[I]);
end;

function BytesIn(const ATensor: IDavitTensor): RawByteString;
begin
  Result := '';
  SetLength(Result, ATensor.ByteCount);
  ATensor.ReadBuffer(Pointer(Result)^, Length(Result));
end;

procedure TDavitTests.AssertSameBits(const AExpected, AActual: IDavitTensor);
begin
  AssertAxes(AExpected.Shape, AActual.Shape);
  AssertTrue('type', AExpected.DType = AActual.DType);
  AssertTrue('bits', BytesIn(AExpected) = BytesIn(AActual));
end;

function TDavitTests.Gpu(AIndex: Integer): IDavitDevice;
begin
  if (AIndex = 0) and MustHaveGpu then
    Exit(TDavit.Device('cuda:0'));
  if Length(TDavit.Devices('gpu')) <= AIndex then
    Ignore(Elsewhere);
  Result := TDavit.Devices('gpu')[AIndex];
end;

procedure TDavitTests.NeedStandIn;
begin
  if not IsStandIn then
    Ignore(Elsewhere);
end;

procedure TOnEachDevice.NeedKernels;
begin
  if Device.IsGpu and IsStandIn then
    Ignore('the stand-in runs no kernel');
end;

procedure TOnEachDevice.NeedGpu;
begin
  if not Device.IsGpu then
    Ignore(Elsewhere);
end;

function TOnEachDevice.Counting(const AShape: array of Int64): IDavitTensor;
var
  Values: array of Int32;
  I: Integer;
begin
  Result := TDavit.Empty(AShape, TDavitDType.Int32, Device);
  Values := nil;
  SetLength(Values, Result.ElementCount);
  for I := 0 to High(Values) do
    Values[I] := I;
  TDavitInt32s.Write(Result, Values);
end;

constructor TOwner.Create;
begin
  inherited Create;
  InterlockedIncrement(Alive);
end;

destructor TOwner.Destroy;
begin
  InterlockedDecrement(Alive);
  inherited Destroy;
end;

end.
