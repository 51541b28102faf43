// Part of unit Davit: what the library calls back. No exception may leave these.

type
  PTeardown = ^TTeardown;
  TTeardown = record
    Handler: TDavitTeardownEvent;
  end;

var
  LogHandler: TDavitLogEvent;

// Treats the exception being handled as one from an event handler.
procedure ReportException;
begin
  if Assigned(ApplicationHandleException) then
    ApplicationHandleException(nil)
  else
    ShowException(ExceptObject, ExceptAddr);
end;

procedure DropOwner(AOwner: Pointer; ALevel: TDavitLogLevel; AMessage: PAnsiChar);
begin
  try
    IInterface(AOwner) := nil;
  except
    ReportException;
  end;
end;

procedure CallTeardown(AUser: Pointer; ALevel: TDavitLogLevel; AMessage: PAnsiChar);
begin
  try
    PTeardown(AUser)^.Handler();
  except
    ReportException;
  end;
  Dispose(PTeardown(AUser));
end;

procedure CallLog(AUser: Pointer; ALevel: TDavitLogLevel; AMessage: PAnsiChar);
var
  Handler: TDavitLogEvent;
begin
  Lock.Acquire;
  Handler := LogHandler;
  Lock.Release;
  try
    if Assigned(Handler) then
      Handler(ALevel, FromUtf8(AMessage));
  except
    ReportException;
  end;
end;

function HoldOwner(const AOwner: IInterface): Pointer;
begin
  Result := nil;
  IInterface(Result) := AOwner;
end;

procedure ReleaseOwner(AOwner: Pointer); cdecl;
begin
  RunOrDefer(DropOwner, AOwner);
end;

procedure RunTeardown(AUser: Pointer); cdecl;
begin
  RunOrDefer(CallTeardown, AUser);
end;

procedure RunLog(AUser: Pointer; ALevel: TDavitLogLevel; AMessage: PAnsiChar); cdecl;
begin
  RunOrDefer(CallLog, AUser, ALevel, AMessage);
end;

class procedure TDavit.SetLog(AHandler: TDavitLogEvent; ALevel: TDavitLogLevel);
begin
  if Assigned(AHandler) then
    DavitLogSet(@RunLog, nil, ALevel)
  else
    DavitLogSet(nil, nil, ALevel);
  Lock.Acquire;
  LogHandler := AHandler;
  Lock.Release;
end;
