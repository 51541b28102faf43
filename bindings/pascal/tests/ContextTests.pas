// Contexts, streams, events and threads.
unit ContextTests;

interface

implementation

uses
  Classes, SysUtils, Fixtures, Davit, Davit.Arrays;

type
  TContextTests = class(TOnEachDevice)
  private
    FEvents: string;
    procedure NoteTeardown;
    procedure RaiseInTeardown;
    procedure NoteException(ASender: TObject);
  published
    procedure APushPlacesNewTensors;
    procedure LikeFollowsItsSourceInsideAPush;
    procedure AnUnmatchedPopRaises;
    procedure ACloseMakesItsObjectsStale;
    procedure AnExceptionInAHandlerStaysOutOfTheLibrary;
    procedure ChildrenKeepParentsAlive;
    procedure AMemoryLimitRaisesOutOfMemory;
    procedure ARawContextAndStreamAreRecognised;
    procedure WorkIsOrderedAcrossStreams;
    procedure EachThreadHasItsOwnStack;
  end;

  TWorker = class(TThread)
  private
    FDevice: IDavitDevice;
    FRounds: Integer;
  protected
    procedure Execute; override;
  end;

procedure TContextTests.APushPlacesNewTensors;
var
  Context: IDavitContext;
begin
  AssertNull(TDavit.CurrentContext);
  Context := Device.NewContext;
  AssertTrue(Context.Kind = TDavitContextKind.Private);
  Context.Push;
  try
    AssertEquals(1, TDavit.PushDepth);
    AssertEquals(Context.Id, TDavit.CurrentContext.Id);
    AssertEquals(Context.Id, TDavit.Empty([2]).Context.Id);
    AssertEquals(Context.Id, Device.OpenContexts[High(Device.OpenContexts)].Id);
  finally
    Context.Pop;
  end;
  AssertEquals(0, TDavit.PushDepth);
end;

procedure TContextTests.LikeFollowsItsSourceInsideAPush;
var
  Other: IDavitContext;
begin
  Other := Cpu.NewContext;
  Other.Push;
  try
    AssertEquals(Device.Context.Id, TDavit.EmptyLike(Counting([2])).Context.Id);
    AssertEquals(Other.Id, TDavit.ZerosLike(Counting([2]), TDavitDType.Same, Other).Context.Id);
  finally
    Other.Pop;
  end;
end;

procedure TContextTests.AnUnmatchedPopRaises;
begin
  try Device.Context.Pop; Missed; except Caught(TDavitCode.StackEmpty); end;
end;

procedure TContextTests.NoteTeardown;
begin
  FEvents := FEvents + 'teardown;';
end;

procedure TContextTests.RaiseInTeardown;
begin
  raise Exception.Create('oops;');
end;

procedure TContextTests.NoteException(ASender: TObject);
begin
  FEvents := FEvents + (ExceptObject as Exception).Message;
end;

procedure TContextTests.ACloseMakesItsObjectsStale;
var
  Context: IDavitContext;
  Tensor: IDavitTensor;
begin
  Context := Device.NewContext;
  Context.OnTeardown({$IFDEF IN_OBJFPC}@{$ENDIF}NoteTeardown);
  Tensor := TDavit.Zeros([4], TDavitDType.Int32, Context);
  Context.Close;
  AssertEquals('teardown;', FEvents);
  try Tensor.Clear; Missed; except Caught(TDavitCode.InvalidHandle); end;
  try TDavit.NewStream(Context); Missed; except Caught(TDavitCode.InvalidHandle); end;
end;

procedure TContextTests.AnExceptionInAHandlerStaysOutOfTheLibrary;
var
  Context: IDavitContext;
begin
  Context := Device.NewContext;
  Context.OnTeardown({$IFDEF IN_OBJFPC}@{$ENDIF}NoteTeardown);
  Context.OnTeardown({$IFDEF IN_OBJFPC}@{$ENDIF}RaiseInTeardown);
  ApplicationHandleException := {$IFDEF IN_OBJFPC}@{$ENDIF}NoteException;
  try
    Context.Close;
  finally
    ApplicationHandleException := nil;
  end;
  AssertEquals('oops;teardown;', FEvents);
end;

function TailInANewContext(const ADevice: IDavitDevice): IDavitTensor;
begin
  Result := TDavitInt32s.ToTensor([1, 2, 3], ADevice.NewContext).Slice(0, 1, 3);
end;

procedure TContextTests.ChildrenKeepParentsAlive;
var
  Before: Int64;
  Tail: IDavitTensor;
begin
  Before := TDavit.LiveCounts.handles;
  Tail := TailInANewContext(Device);
  TDavit.Synchronize;
  AssertEquals(Before + 1, TDavit.LiveCounts.handles);
  AssertValues([2, 3], Tail);
end;

procedure TContextTests.AMemoryLimitRaisesOutOfMemory;
var
  Context: IDavitContext;
  Tensor: IDavitTensor;
begin
  Context := Device.NewContext;
  Context.SetMemoryLimit(TDavitLimit.Total, 8 shl 20);
  Tensor := TDavit.Empty([1 shl 20], TDavitDType.UInt8, Context);
  AssertEquals(Tensor.ByteCount, Context.MemoryStats.in_use_bytes);
  ExpectException(EDavitOutOfMemory);
  TDavit.Empty([16 shl 20], TDavitDType.UInt8, Context);
end;

procedure TContextTests.ARawContextAndStreamAreRecognised;
var
  Stream: IDavitStream;
begin
  NeedGpu;
  AssertEquals(Device.Context.Id, TDavit.AdoptContext(Device.Context.Raw).Id);
  Stream := TDavit.NewStream(Device, -1);
  AssertEquals(-1, Stream.Priority);
  AssertTrue(TDavit.AdoptStream(Stream.Raw, Device).Kind = TDavitStreamKind.Owned);
  AssertTrue(TDavit.AdoptStream(nil, Device).Kind = TDavitStreamKind.Default);
  AssertNotNull(TDavit.RecordEvent(Stream).Raw);
end;

procedure TContextTests.WorkIsOrderedAcrossStreams;
var
  First, Second: IDavitStream;
  Start, Stop: IDavitEvent;
  Duplicate: IDavitTensor;
begin
  First := TDavit.NewStream(Device);
  Second := TDavit.NewStream(Device);
  Start := TDavit.RecordEvent(First, True);
  Second.WaitFor(Start);
  Duplicate := TDavitInt32s.ToTensor([7, 8], Device, First).Clone(Second);
  Stop := TDavit.RecordEvent(Second, True);
  AssertValues([7, 8], Duplicate);
  AssertTrue(Stop.SecondsSince(Start) >= 0);
  AssertTrue(Stop.IsDone);
  try
    TDavit.RecordEvent(First).SecondsSince(Start);
    Missed;
  except
    Caught(TDavitCode.InvalidArgument);
  end;
end;

procedure TWorker.Execute;
var
  Context: IDavitContext;
  I: Integer;
begin
  Context := FDevice.Context;
  for I := 1 to 200 do
  begin
    Context.Push;
    try
      if (TDavit.PushDepth = 1) and (TDavit.Empty([1]).Device = FDevice)
        and (TDavitInt32s.FromTensor(TDavitInt32s.ToTensor([I]))[0] = I) then
        Inc(FRounds);
    finally
      Context.Pop;
    end;
  end;
end;

procedure TContextTests.EachThreadHasItsOwnStack;
var
  Workers: array[0..3] of TWorker;
  I, Rounds: Integer;
begin
  for I := 0 to High(Workers) do
  begin
    Workers[I] := TWorker.Create(True);
    Workers[I].FDevice := Device;
    if Odd(I) then
      Workers[I].FDevice := Cpu;
    Workers[I].Start;
  end;
  Rounds := 0;
  for I := 0 to High(Workers) do
  begin
    Workers[I].WaitFor;
    Inc(Rounds, Workers[I].FRounds);
    Workers[I].Free;
  end;
  AssertEquals(800, Rounds);
end;

initialization
  RegisterOnEachDevice(TContextTests);
end.
