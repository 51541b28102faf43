unit ComponentTests;

interface

implementation

uses
  Classes, SysUtils, testregistry, Fixtures, Davit, Davit.Components;

type
  TDesigned = class(TDavitDeviceSelector);

  TComponentTests = class(TDavitTests)
  private
    FOwner: TComponent;
    FChanges: Integer;
    function Selector(const AText: string = ''): TDavitDeviceSelector;
    function Read(const AProperties: string): TDavitDeviceSelector;
    procedure CountChange(ASender: TObject);
  protected
    procedure SetUp; override;
    procedure TearDown; override;
  published
    procedure ItClaimsOnFirstUse;
    procedure EachTakesAnotherDevice;
    procedure ALabelPicksItsCard;
    procedure AFailedChangeKeepsTheDevice;
    procedure ItStreamsWithItsForm;
    procedure AFormFromAnotherMachineRaisesOrFallsBack;
    procedure ThoseThatFallBackShareTheCpu;
    procedure NamingTheSharedCpuClaimsIt;
    procedure ADesignerClaimsNothing;
  end;

procedure TComponentTests.SetUp;
begin
  inherited SetUp;
  FOwner := TComponent.Create(nil);
end;

procedure TComponentTests.TearDown;
var
  Device: IDavitDevice;
begin
  FOwner.Free;
  for Device in TDavit.Devices do
    AssertFalse(Device.Id + ' is still claimed', Device.IsClaimed);
  inherited TearDown;
end;

function TComponentTests.Selector(const AText: string): TDavitDeviceSelector;
begin
  Result := TDavitDeviceSelector.Create(FOwner);
  Result.SelectDevice := AText;
end;

function TComponentTests.Read(const AProperties: string): TDavitDeviceSelector;
var
  Text, Binary: TStringStream;
begin
  Text := TStringStream.Create('object TDavitDeviceSelector ' + AProperties + ' end');
  Binary := TStringStream.Create('');
  try
    ObjectTextToBinary(Text, Binary);
    Binary.Position := 0;
    Result := Binary.ReadComponent(Selector) as TDavitDeviceSelector;
  finally
    Binary.Free;
    Text.Free;
  end;
end;

procedure TComponentTests.CountChange(ASender: TObject);
begin
  Inc(FChanges);
end;

procedure TComponentTests.ItClaimsOnFirstUse;
var
  Chooser: TDavitDeviceSelector;
begin
  Chooser := Selector('cpu');
  Chooser.OnChange := {$IFDEF IN_OBJFPC}@{$ENDIF}CountChange;
  AssertTrue(Chooser.Suitable);
  AssertFalse(Cpu.IsClaimed);
  AssertNull(Chooser.Properties);
  AssertTrue(Chooser.Device = Cpu);
  AssertTrue(Chooser.Active and Cpu.IsClaimed);
  AssertEquals('cpu', Chooser.Properties.Backend);
  Chooser.SelectDevice := Cpu.DeviceLabel;
  Chooser.Active := False;
  AssertFalse(Cpu.IsClaimed);
  AssertEquals(2, FChanges);
end;

procedure TComponentTests.EachTakesAnotherDevice;
var
  Device: IDavitDevice;
begin
  for Device in TDavit.Devices('auto') do
    AssertTrue(Device = Selector.Device);
  AssertFalse(Selector.Suitable);
  try Selector.Active := True; Missed; except Caught(TDavitCode.Unavailable, 'claimed'); end;
end;

procedure TComponentTests.ALabelPicksItsCard;
var
  Second: IDavitDevice;
  Labels: TStringList;
begin
  Second := Gpu(1);
  AssertTrue(Selector(Second.DeviceLabel).Device = Second);
  Labels := TStringList.Create;
  try
    TDavitDeviceSelector.GetUnclaimedLabels(Labels, 'gpu');
    AssertEquals(Gpu(0).DeviceLabel, Labels[0]);
    AssertEquals(-1, Labels.IndexOf(Second.DeviceLabel));
  finally
    Labels.Free;
  end;
end;

procedure TComponentTests.AFailedChangeKeepsTheDevice;
var
  Chooser, Holder: TDavitDeviceSelector;
begin
  Chooser := Selector(Gpu.DeviceLabel);
  Chooser.Active := True;
  Holder := Selector('cpu');
  Holder.Active := True;
  try Chooser.SelectDevice := 'cpu'; Missed; except Caught(TDavitCode.Unavailable, 'claimed'); end;
  AssertEquals(Gpu.DeviceLabel, Chooser.SelectDevice);
  AssertTrue(Gpu.IsClaimed);
  Holder.Free;
  Chooser.SelectDevice := 'cpu';
  AssertTrue(Cpu.IsClaimed and not Gpu.IsClaimed);
end;

procedure TComponentTests.ItStreamsWithItsForm;
var
  Device: IDavitDevice;
  Saved, Loaded: TDavitDeviceSelector;
  Stream: TMemoryStream;
begin
  Device := TDavit.Devices[High(TDavit.Devices)];
  Saved := Selector(Device.DeviceLabel);
  Saved.FallBack := True;
  Saved.Active := True;
  Stream := TMemoryStream.Create;
  try
    Stream.WriteComponent(Saved);
    Saved.Free;
    Stream.Position := 0;
    Loaded := Stream.ReadComponent(nil) as TDavitDeviceSelector;
    FOwner.InsertComponent(Loaded);
  finally
    Stream.Free;
  end;
  AssertTrue(Loaded.Active and Loaded.FallBack and Device.IsClaimed);
  AssertEquals(Device.DeviceLabel, Loaded.SelectDevice);
end;

procedure TComponentTests.AFormFromAnotherMachineRaisesOrFallsBack;
const
  Form = 'Active = True SelectDevice = ''Voodoo 2 (1)''';
var
  Loaded: TDavitDeviceSelector;
begin
  try Read(Form); Missed; except Caught(TDavitCode.Unavailable, 'Voodoo 2'); end;
  Loaded := Read(Form + ' FallBack = True');
  AssertTrue(Loaded.Active);
  AssertTrue(Loaded.Device = TDavit.Devices('auto')[0]);
  AssertEquals('Voodoo 2 (1)', Loaded.SelectDevice);
end;

procedure TComponentTests.ThoseThatFallBackShareTheCpu;
const
  Form = 'Active = True FallBack = True SelectDevice = ''Voodoo 2 (1)''';
var
  Device: IDavitDevice;
  Sharer: TDavitDeviceSelector;
begin
  for Device in TDavit.Devices('auto') do
    if Device.IsGpu then
      AssertTrue((Read(Form).Device = Device) and Device.IsClaimed);
  AssertTrue(Read(Form).Device = Cpu);
  AssertTrue(Read('Active = True FallBack = True').Device = Cpu);
  AssertFalse(Cpu.IsClaimed);

  AssertTrue(Selector('cpu').Device.IsClaimed);
  Sharer := Read(Form);
  AssertTrue(Sharer.Device = Cpu);
  Sharer.Free;
  AssertTrue(Cpu.IsClaimed);
end;

procedure TComponentTests.NamingTheSharedCpuClaimsIt;
var
  Chooser: TDavitDeviceSelector;
begin
  repeat
    Chooser := Read('Active = True FallBack = True');
  until not Chooser.Device.IsGpu;
  Chooser.SelectDevice := 'cpu';
  AssertTrue(Cpu.IsClaimed);
  Chooser.SelectDevice := '';
  AssertTrue(Chooser.Active and not Cpu.IsClaimed);
end;

procedure TComponentTests.ADesignerClaimsNothing;
var
  Chooser: TDesigned;
begin
  Chooser := TDesigned.Create(FOwner);
  Chooser.SetDesigning(True);
  AssertFalse(Chooser.Device.IsClaimed);
  AssertNotNull(Chooser.Properties);
end;

initialization
  RegisterTest(TComponentTests);
end.
