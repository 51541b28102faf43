// A component that selects and claims a device, and streams with its form.
unit Davit.Components;

{$I davit.inc}

interface

uses
  Classes, Davit;

type
  // While it is active it holds a claim on its device, so no two of these share one, except as
  // FallBack says. Creating it opens neither the library nor the driver, and in a form designer it
  // claims nothing.
  TDavitDeviceSelector = class(TComponent)
  private
    FSelectDevice: string;
    FFallBack: Boolean;
    FStreamedActive: Boolean;
    FDevice: IDavitDevice;
    FHoldsClaim: Boolean;
    FOnChange: TNotifyEvent;
    function CanClaim(const ADevice: IDavitDevice): Boolean;
    function FirstUnclaimed: IDavitDevice;
    function Choose(const AText: string; out AIsShared: Boolean): IDavitDevice;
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
    // If SelectDevice is '', or is absent, unusable or taken, as it may be when a form was saved on
    // another machine: take the first unclaimed GPU, else share the CPU with no claim on it.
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

function TDavitDeviceSelector.CanClaim(const ADevice: IDavitDevice): Boolean;
begin
  Result := (FHoldsClaim and (ADevice = FDevice)) or not ADevice.IsClaimed;
end;

// nil if there is none.
function TDavitDeviceSelector.FirstUnclaimed: IDavitDevice;
var
  Candidate: IDavitDevice;
begin
  if (FDevice <> nil) and (FDevice.IsGpu = TDavit.Device('auto').IsGpu) and CanClaim(FDevice) then
    Exit(FDevice);
  for Candidate in TDavit.Devices('auto') do
    if Candidate.Suitable and not Candidate.IsClaimed then
      Exit(Candidate);
  Result := nil;
end;

// The device that a text stands for, which is this component's own, unclaimed or shared.
function TDavitDeviceSelector.Choose(const AText: string; out AIsShared: Boolean): IDavitDevice;
begin
  AIsShared := False;
  if AText <> '' then
    try
      Result := TDavit.Device(AText);
      if not Result.Suitable then
        raise EDavitUnavailable.Create(TDavitCode.Unavailable, Result.UnsuitableReason);
      if not CanClaim(Result) then
        raise EDavitUnavailable.Create(TDavitCode.Unavailable,
          Format('%s (%s) is claimed already', [Result.Id, Result.DeviceLabel]));
      Exit;
    except
      on E: EDavitError do
        if not FFallBack or (E.Code = TDavitCode.InvalidArgument) then
          raise;
    end;
  Result := FirstUnclaimed;
  // A claim on the last resort would keep the form's other selectors from loading.
  AIsShared := FFallBack and ((Result = nil) or not Result.IsGpu);
  if AIsShared then
    Result := TDavit.Device('cpu')
  else if Result = nil then
    raise EDavitUnavailable.Create(TDavitCode.Unavailable, 'every working device is claimed');
end;

procedure TDavitDeviceSelector.Take(const AText: string);
var
  Chosen: IDavitDevice;
  IsShared, IsNew, Claims: Boolean;
begin
  Chosen := Choose(AText, IsShared);
  IsNew := Chosen <> FDevice;
  Claims := not IsShared and not (csDesigning in ComponentState);
  if IsNew or (Claims <> FHoldsClaim) then
  begin
    if Claims then
      Chosen.Claim;
    Drop;
    FDevice := Chosen;
    FHoldsClaim := Claims;
  end;
  FSelectDevice := AText;
  if IsNew then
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
var
  IsShared: Boolean;
begin
  try
    if FDevice <> nil then
      Result := FDevice.Suitable
    else
      Result := Choose(FSelectDevice, IsShared) <> nil;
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
