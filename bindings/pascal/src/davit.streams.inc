// Part of unit Davit: streams and events.

type
  TWork = class(TDavitObject, IDavitWork)
  public
    function IsDone: Boolean;
  end;

  TWorkStream = class(TWork, IDavitStream)
  public
    function GetKind: TDavitStreamKind;
    function GetPriority: Integer;
    function GetRaw: Pointer;
    procedure WaitFor(const AEventOrStream: IDavitWork);
  end;

  TWorkEvent = class(TWork, IDavitEvent)
  public
    function GetRaw: Pointer;
    function SecondsSince(const AStart: IDavitEvent): Double;
  end;

function TWork.IsDone: Boolean;
begin
  Result := DavitQuery(FHandle) <> 0;
end;

function TWorkStream.GetKind: TDavitStreamKind;
begin
  Result := DavitStreamGetInfo(FHandle).kind;
end;

function TWorkStream.GetPriority: Integer;
begin
  Result := DavitStreamGetInfo(FHandle).priority;
end;

function TWorkStream.GetRaw: Pointer;
begin
  Result := DavitStreamGetInfo(FHandle).raw;
end;

procedure TWorkStream.WaitFor(const AEventOrStream: IDavitWork);
begin
  DavitStreamWait(FHandle, HandleOf(AEventOrStream));
end;

function TWorkEvent.GetRaw: Pointer;
begin
  Result := DavitEventGetRaw(FHandle);
end;

function TWorkEvent.SecondsSince(const AStart: IDavitEvent): Double;
begin
  Result := DavitEventGetElapsed(HandleOf(AStart), FHandle);
end;

class function TDavit.NewStream(const APlace: IDavitPlace; APriority: Integer): IDavitStream;
begin
  Result := TWorkStream.Create(DavitStreamCreate(HandleOf(APlace), APriority));
end;

class function TDavit.AdoptStream(ARaw: Pointer; const APlace: IDavitPlace): IDavitStream;
begin
  Result := TWorkStream.Create(DavitStreamAdopt(HandleOf(APlace), ARaw));
end;

class function TDavit.RecordEvent(const APlace: IDavitPlace; ATiming: Boolean): IDavitEvent;
const
  Flags: array[Boolean] of TDavitEventFlags = ([], [TDavitEventFlag.Timing]);
begin
  Result := TWorkEvent.Create(DavitEventRecord(HandleOf(APlace), Flags[ATiming]));
end;
