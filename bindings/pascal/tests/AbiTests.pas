// Where Pascal and C could disagree: layouts, enumerations, text and floating-point traps.
unit AbiTests;

interface

implementation

uses
  Classes, SysUtils, Math, testregistry, Fixtures, Davit, Davit.Arrays, Davit.Calls, Davit.Raw;

type
  TAbiTests = class(TDavitTests)
  private
    FFacts, FUnchecked: TStringList;
    procedure Fact(const AName: string; AValue: Int64);
    procedure AllFacts;
  published
    procedure LayoutsAndConstantsAreThoseOfC;
    procedure ExchangeRecordsHaveTheirKnownSizes;
    procedure AnEnumerationIsWrittenBetweenGuards;
    procedure StartingTheDriverLeavesTheTraps;
    procedure TheHeapIsReadyForAnotherLibrarysThread;
    procedure TextCrossesAsUtf8;
    procedure TextWithAZeroIsRefused;
    procedure ArraysThatShareACountMustAgree;
    procedure CheckedCallsWorkAlone;
  end;

  TTrapTests = class(TOnEachDevice)
  published
    procedure OverflowAndNanRaiseNothing;
  end;

// Of a field in a record at address 0.
function Offset(const AField): Int64;
begin
  Result := PAnsiChar(@AField) - PAnsiChar(nil);
end;

procedure TAbiTests.Fact(const AName: string; AValue: Int64);
var
  Line: string;
begin
  Line := Format('%s %d', [AName, AValue]);
  AssertTrue('C disagrees with: ' + Line, FFacts.IndexOf(Line) >= 0);
  if FUnchecked.IndexOf(Line) >= 0 then
    FUnchecked.Delete(FUnchecked.IndexOf(Line));
end;

procedure TAbiTests.AllFacts;
begin
{$I facts.inc}
end;

procedure TAbiTests.LayoutsAndConstantsAreThoseOfC;
begin
  FFacts := TStringList.Create;
  FUnchecked := TStringList.Create;
  try
    FFacts.LoadFromFile(GetEnvironmentVariable('DAVIT_ABI_FACTS'));
    FUnchecked.Assign(FFacts);
    AllFacts;
    AssertEquals('facts that Pascal lacks', '', FUnchecked.Text);
  finally
    FUnchecked.Free;
    FFacts.Free;
  end;
end;

procedure TAbiTests.ExchangeRecordsHaveTheirKnownSizes;
begin
  AssertEquals(48, SizeOf(TDLTensor));
  AssertEquals(80, SizeOf(TDLManagedTensorVersioned));
  AssertEquals(128, SizeOf(TArrowDeviceArray));
  AssertEquals(96, Offset(PArrowDeviceArray(nil)^.sync_event));
end;

procedure TAbiTests.AnEnumerationIsWrittenBetweenGuards;
const
  Guard = $5A5A5A5A;
var
  Guarded: packed record
    Before: Int32;
    Memory: TDavitMemory;
    After: Int32;
  end;
  Device: TDavitDeviceHandle;
begin
  Guarded.Before := Guard;
  Guarded.Memory := TDavitMemory.Future;
  Guarded.After := Guard;
  DavitMemoryLocate(@Guarded, Device, Guarded.Memory);
  AssertEquals(12, SizeOf(Guarded));
  AssertTrue(Guarded.Memory = TDavitMemory.Host);
  AssertEquals(Guard, Guarded.Before);
  AssertEquals(Guard, Guarded.After);
end;

procedure TAbiTests.StartingTheDriverLeavesTheTraps;
begin
  AssertEquals(FloatControlAtStart, FloatControlAfterDriver);
end;

procedure TAbiTests.TheHeapIsReadyForAnotherLibrarysThread;
begin
  AssertTrue(WasMultiThreadAtStart);
end;

procedure TAbiTests.TextCrossesAsUtf8;
const
  Name = 'Gr'#$C3#$B6'%d';
  Quoted = '"Gr\xc3\xb6%d"';
var
  Text: string;
begin
  // On Windows a string is in the system's code page.
  Text := {$IFDEF MSWINDOWS}string(UTF8Decode(Name)){$ELSE}Name{$ENDIF};
  try TDavit.Device(Text); Missed; except Caught(TDavitCode.Unavailable, Quoted); end;
end;

procedure TAbiTests.TextWithAZeroIsRefused;
begin
  try TDavit.Device('cpu'#0'x'); Missed; except Caught(TDavitCode.InvalidArgument, 'zero'); end;
end;

procedure TAbiTests.ArraysThatShareACountMustAgree;
begin
  try
    TDavit.Empty([6], TDavitDType.Int32, Cpu).View([2, 3], [1]);
    Missed;
  except
    Caught(TDavitCode.InvalidArgument, 'strides has 1 elements; expected 2');
  end;
end;

procedure TAbiTests.CheckedCallsWorkAlone;
var
  Rng: TDavitRngHandle;
begin
  Rng := DavitRngCreate(DavitDeviceFind('cpu'), High(UInt64), 7);
  AssertEquals(High(UInt64), DavitRngGetState(Rng).seed);
  AssertEquals(DAVIT_RNG_SAVED_BYTES, Length(DavitRngSave(Rng)));
  AssertTrue(Pos(#0, DavitReportGetText) = 0);
  AssertTrue(DavitReportGetText <> '');
  DavitRelease(Rng);
  try DavitRelease(Rng); Missed; except Caught(TDavitCode.InvalidHandle); end;
  AssertEquals('OUT_OF_MEMORY', DavitCodeName(DAVIT_ERROR_OUT_OF_MEMORY));
end;

procedure TTrapTests.OverflowAndNanRaiseNothing;
const
  // Enough for the library's own threads to take part.
  Count = 1 shl 22;
var
  Before: UInt64;
  Wide, Narrow, Whole: IDavitTensor;
begin
  AssertFalse('the traps are on', (exOverflow in GetExceptionMask) or
    (exInvalidOp in GetExceptionMask) or (exZeroDivide in GetExceptionMask));
  Before := FloatControl;
  Wide := TDavit.Empty([Count], TDavitDType.Float64, Device);
  Wide.Fill(1e300);
  Narrow := Wide.Convert(TDavitDType.Float32);
  Wide.Fill(NaN);
  Whole := Wide.Convert(TDavitDType.Int32);
  TDavit.NewRng(1, Device).FillNormal(Wide);
  Wide.Synchronize;
  AssertEquals(Before, FloatControl);
  NeedKernels;
  AssertTrue(TDavitSingles.FromTensor(Narrow)[Count - 1] = Infinity);
  AssertEquals(0, TDavitInt32s.FromTensor(Whole)[Count - 1]);
end;

initialization
  RegisterTest(TAbiTests);
  RegisterOnEachDevice(TTrapTests);
end.
