// Part of unit Davit: devices.

type
  TDevice = class(TDavitObject, IDavitDevice)
  private
    FProperties: TDavitDeviceProperties;
  public
    constructor Create(AHandle: TDavitHandle);
    destructor Destroy; override;
    function GetId: string;
    function GetLabel: string;
    function GetIndex: Integer;
    function GetIsGpu: Boolean;
    function GetIsClaimed: Boolean;
    function GetSuitable: Boolean;
    function GetUnsuitableReason: string;
    function GetFreeMemory: Int64;
    function GetTotalMemory: Int64;
    function GetProperties: TDavitDeviceProperties;
    procedure Claim;
    procedure Unclaim;
    function Attribute(ANumber: Integer): Int64;
    function CanAccess(const APeer: IDavitDevice): Boolean;
    function NewContext: IDavitContext;
    function OpenContexts: TDavitContexts;
  end;

var
  KnownDevices: TDavitDevices;

function KnownDevice(AHandle: TDavitHandle): IDavitDevice;
var
  I: Integer;
begin
  Result := nil;
  Lock.Acquire;
  for I := 0 to High(KnownDevices) do
    if KnownDevices[I].Handle = AHandle then
      Result := KnownDevices[I];
  Lock.Release;
end;

function DeviceFromHandle(AHandle: TDavitHandle): IDavitDevice;
var
  Fresh: IDavitDevice;
begin
  Result := KnownDevice(AHandle);
  if (Result <> nil) or (AHandle = 0) then
    Exit;
  // Made outside the lock, since a call into the library may run callbacks.
  Fresh := TDevice.Create(AHandle);
  Lock.Acquire;
  try
    if KnownDevice(AHandle) = nil then
      Insert(Fresh, KnownDevices, 0);
  finally
    Lock.Release;
  end;
  Result := KnownDevice(AHandle);
end;

function TDavitDeviceProperties.GetMaxBlock(AAxis: Integer): Int64;
begin
  Result := FInfo.max_block[AAxis];
end;

function TDavitDeviceProperties.GetMaxGrid(AAxis: Integer): Int64;
begin
  Result := FInfo.max_grid[AAxis];
end;

function TDavitDeviceProperties.GetSupportsManaged: Boolean;
begin
  Result := FInfo.supports_managed <> 0;
end;

constructor TDevice.Create(AHandle: TDavitHandle);
begin
  inherited Create(AHandle);
  FProperties := TDavitDeviceProperties.Create;
  FProperties.FInfo := DavitDeviceGetInfo(AHandle);
  FProperties.FBackend := FromUtf8(FProperties.FInfo.backend);
  FProperties.FName := FromUtf8(FProperties.FInfo.name);
  FProperties.FUuid := FromUtf8(FProperties.FInfo.uuid);
  FProperties.FPciId := FromUtf8(FProperties.FInfo.pci_id);
end;

destructor TDevice.Destroy;
begin
  FProperties.Free;
  inherited Destroy;
end;

function TDevice.GetId: string;
begin
  Result := FromUtf8(FProperties.FInfo.id);
end;

function TDevice.GetLabel: string;
begin
  Result := FromUtf8(FProperties.FInfo.label_);
end;

function TDevice.GetIndex: Integer;
begin
  Result := FProperties.FInfo.index;
end;

function TDevice.GetIsGpu: Boolean;
begin
  Result := FProperties.FInfo.is_gpu <> 0;
end;

function TDevice.GetIsClaimed: Boolean;
begin
  Result := DavitDeviceGetInfo(FHandle).is_claimed <> 0;
end;

function TDevice.GetSuitable: Boolean;
begin
  Result := GetUnsuitableReason = '';
end;

function TDevice.GetUnsuitableReason: string;
begin
  Result := FromUtf8(DavitDeviceGetInfo(FHandle).unusable_reason);
end;

function TDevice.GetFreeMemory: Int64;
begin
  Result := DavitDeviceGetFreeBytes(FHandle);
end;

function TDevice.GetTotalMemory: Int64;
begin
  Result := FProperties.TotalMemory;
end;

function TDevice.GetProperties: TDavitDeviceProperties;
begin
  Result := FProperties;
end;

procedure TDevice.Claim;
begin
  DavitDeviceClaim(FHandle);
end;

procedure TDevice.Unclaim;
begin
  DavitDeviceUnclaim(FHandle);
end;

function TDevice.Attribute(ANumber: Integer): Int64;
begin
  Result := DavitDeviceGetAttribute(FHandle, ANumber);
end;

function TDevice.CanAccess(const APeer: IDavitDevice): Boolean;
begin
  Result := DavitDeviceCanAccess(FHandle, HandleOf(APeer)) <> 0;
end;

function TDevice.NewContext: IDavitContext;
begin
  Result := ContextFromHandle(DavitContextCreate(FHandle));
end;

function TDevice.OpenContexts: TDavitContexts;
var
  Handles: TDavitHandles;
  I: Integer;
begin
  Handles := DavitContextList(FHandle);
  Result := nil;
  SetLength(Result, Length(Handles));
  for I := 0 to High(Handles) do
    Result[I] := ContextFromHandle(Handles[I]);
end;

class function TDavit.Device(const AText: string): IDavitDevice;
begin
  Result := DeviceFromHandle(DavitDeviceFind(AText));
end;

class function TDavit.Devices(const AFamily: string): TDavitDevices;
var
  Handles: TDavitHandles;
  I: Integer;
begin
  Handles := DavitDeviceList(AFamily, []);
  Result := nil;
  SetLength(Result, Length(Handles));
  for I := 0 to High(Handles) do
    Result[I] := DeviceFromHandle(Handles[I]);
end;

class function TDavit.SelectDevice(ASelection: TDavitSelection; ANumber: Int64;
  const AFamily: string): IDavitDevice;
begin
  Result := DeviceFromHandle(DavitDeviceSelect(AFamily, ASelection, ANumber));
end;

class function TDavit.DefaultDevice: IDavitDevice;
var
  Handle: TDavitHandle;
  Reason: string;
begin
  DavitDeviceGetDefault(Handle, Reason);
  Result := DeviceFromHandle(Handle);
end;

class function TDavit.DefaultDeviceReason: string;
var
  Handle: TDavitHandle;
begin
  DavitDeviceGetDefault(Handle, Result);
end;

class procedure TDavit.SetDefaultDevice(const ADevice: IDavitDevice);
begin
  DavitDeviceSetDefault(HandleOf(ADevice));
end;
