// A component that selects and claims a device, and streams with its form.
unit Davit.Components;

{$I davit.inc}

interface

uses
  Classes, Davit;

type
  // While it is active it holds a claim on its device, so no two of these share one. Creating it
  // opens neither the library nor the driver, and in a form designer it claims nothing.
  TDavitDeviceSelector = class(TComponent)
  private
    FSelectDevice: string;
    FFallBack: Boolean;
    FStreamedActive: Boolean;
    FDevice: IDavitDevice;
    FHoldsClaim: Boolean;
    FOnChange: TNotifyEvent;
    function FirstUnclaimed: IDavitDevice;
    function Choose(const AText: string): IDavitDevice;
    procedure Take(const AText: string);
    procedure Drop;
    function GetActive: Boolean;
    procedure SetActive(AValue: Boolean);
    function GetDevice: IDavitDevice;
    function GetProperties: TDavitDeviceProperties;
    procedure SetSelectDevice(const AValue: string);
  protected
    procedure Loaded; override;
    procedure Changed; virtual;
  public
    destructor Destroy; override;
    // Whether it has a working device or could claim one now. Never raises EDavitError.
    function Suitable: Boolean;
    // Replaces a list's items with the labels of the working devices that nobody has claimed.
    class procedure GetUnclaimedLabels(AList: TStrings; const AFamily: string = '');
    // Reading it makes the component active.
    property Device: IDavitDevice read GetDevice;
  published
    // A label, or any other text that TDavit.Device takes. '' is the first unclaimed GPU, or the
    // CPU where no GPU works. If a change fails while active, the former device stays.
    property SelectDevice: string read FSelectDevice write SetSelectDevice;
    // Treat SelectDevice as '' if that device is absent, unusable or taken, as it may be when a
    // form was saved on another machine.
    property FallBack: Boolean read FFallBack write FFallBack default False;
    property Active: Boolean read GetActive write SetActive default False;
    // nil unless it is active.
    property Properties: TDavitDeviceProperties read GetProperties stored False;
    // After it has taken or given up a device.
    property OnChange: TNotifyEvent read FOnChange write FOnChange;
  end;

// Puts the component on the palette.
procedure Register;

implementation

uses
  SysUtils;

procedure Register;
begin
  RegisterComponents('Davit', [TDavitDeviceSelector]);
end;

destructor TDavitDeviceSelector.Destroy;
begin
  Drop;
  inherited Destroy;
end;

function TDavitDeviceSelector.FirstUnclaimed: IDavitDevice;
var
  Candidate: IDavitDevice;
begin
  if (FDevice <> nil) and (FDevice.IsGpu = TDavit.Device('auto').IsGpu) then
    Exit(FDevice);
  for Candidate in TDavit.Devices('auto') do
    if Candidate.Suitable and not Candidate.IsClaimed then
      Exit(Candidate);
  raise EDavitUnavailable.Create(TDavitCode.Unavailable, 'every working device is claimed');
end;

// The device that a text stands for, which is this component's own or unclaimed.
function TDavitDeviceSelector.Choose(const AText: string): IDavitDevice;
begin
  if AText = '' then
    Exit(FirstUnclaimed);
  try
    Result := TDavit.Device(AText);
    if not Result.Suitable then
      raise EDavitUnavailable.Create(TDavitCode.Unavailable, Result.UnsuitableReason);
    if Result.IsClaimed and (Result <> FDevice) then
      raise EDavitUnavailable.Create(TDavitCode.Unavailable,
        Format('%s (%s) is claimed already', [Result.Id, Result.DeviceLabel]));
  except
    on E: EDavitError do
      if FFallBack and (E.Code <> TDavitCode.InvalidArgument) then
        Result := FirstUnclaimed
      else
        raise;
  end;
end;

procedure TDavitDeviceSelector.Take(const AText: string);
var
  Chosen: IDavitDevice;
  Claims: Boolean;
begin
  Chosen := Choose(AText);
  Claims := not (csDesigning in ComponentState);
  if Claims and (Chosen <> FDevice) then
    Chosen.Claim;
  FSelectDevice := AText;
  if Chosen = FDevice then
    Exit;
  Drop;
  FDevice := Chosen;
  FHoldsClaim := Claims;
  Changed;
end;

procedure TDavitDeviceSelector.Drop;
begin
  // Other code may have withdrawn the claim.
  if FHoldsClaim and FDevice.IsClaimed then
    FDevice.Unclaim;
  FHoldsClaim := False;
  FDevice := nil;
end;

procedure TDavitDeviceSelector.Changed;
begin
  if Assigned(FOnChange) then
    FOnChange(Self);
end;

procedure TDavitDeviceSelector.Loaded;
begin
  inherited Loaded;
  if FStreamedActive then
    SetActive(True);
end;

function TDavitDeviceSelector.GetActive: Boolean;
begin
  Result := FDevice <> nil;
end;

procedure TDavitDeviceSelector.SetActive(AValue: Boolean);
begin
  if csReading in ComponentState then
    FStreamedActive := AValue
  else if AValue and (FDevice = nil) then
    Take(FSelectDevice)
  else if not AValue and (FDevice <> nil) then
  begin
    Drop;
    Changed;
  end;
end;

function TDavitDeviceSelector.GetDevice: IDavitDevice;
begin
  SetActive(True);
  Result := FDevice;
end;

function TDavitDeviceSelector.GetProperties: TDavitDeviceProperties;
begin
  if FDevice = nil then
    Result := nil
  else
    Result := FDevice.Properties;
end;

procedure TDavitDeviceSelector.SetSelectDevice(const AValue: string);
begin
  if FDevice = nil then
    FSelectDevice := AValue
  else
    Take(AValue);
end;

function TDavitDeviceSelector.Suitable: Boolean;
begin
  try
    if FDevice <> nil then
      Result := FDevice.Suitable
    else
      Result := Choose(FSelectDevice) <> nil;
  except
    on EDavitError do
      Result := False;
  end;
end;

class procedure TDavitDeviceSelector.GetUnclaimedLabels(AList: TStrings; const AFamily: string);
var
  Candidate: IDavitDevice;
begin
  AList.Clear;
  for Candidate in TDavit.Devices(AFamily) do
    if Candidate.Suitable and not Candidate.IsClaimed then
      AList.Add(Candidate.DeviceLabel);
end;

initialization
  RegisterClass(TDavitDeviceSelector);
end.
