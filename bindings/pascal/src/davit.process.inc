// Part of unit Davit: what concerns the whole process.

class function TDavit.Version: string;
begin
  Result := DavitVersionText;
end;

class function TDavit.Backends: TDavitBackends;
var
  Info: TDavitBackendInfo;
  Backend: TDavitBackend;
begin
  Result := nil;
  repeat
    try
      Info := DavitBackendGetInfo(Length(Result));
    except
      on E: EDavitError do
        if E.Code = TDavitCode.OutOfRange then Exit else raise;
    end;
    Backend.Name := FromUtf8(Info.name);
    Backend.Availability := Info.availability;
    Backend.Reason := FromUtf8(Info.reason);
    Backend.Kernels := FromUtf8(Info.kernels);
    Backend.DeviceCount := Info.device_count;
    Backend.DriverVersion := Info.driver_version;
    Backend.ToolkitVersion := Info.toolkit_version;
    Insert(Backend, Result, Length(Result));
  until False;
end;

class function TDavit.ThreadCount: Integer;
begin
  Result := DavitThreadsGet;
end;

class procedure TDavit.SetThreadCount(ACount: Integer);
begin
  DavitThreadsSet(ACount);
end;

class function TDavit.LiveCounts: TDavitReportCounts;
begin
  Result := DavitReportGetCounts;
end;

class function TDavit.LiveReport: string;
begin
  Result := DavitReportGetText;
end;
