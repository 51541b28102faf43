// Takes a DLPack tensor of Int32, appends the digit 3 to each element in place, and hands it on.
library pascal_relay;

{$mode delphi}

uses
  cthreads, SysUtils, Davit, Davit.Arrays, Davit.Exchange;

function Relay(AManaged: PDLManagedTensorVersioned;
  out AAddress: Pointer): PDLManagedTensorVersioned; cdecl;
var
  Tensor: IDavitTensor;
  Values: TArray<Int32>;
  I: Integer;
begin
  Result := nil;
  AAddress := nil;
  try
    Tensor := FromDLPack(AManaged);
    AAddress := Tensor.Address;
    Values := TDavitInt32s.FromTensor(Tensor);
    for I := 0 to High(Values) do
      Values[I] := Values[I] * 10 + 3;
    TDavitInt32s.Write(Tensor, Values);
    Result := ToDLPack(Tensor);
  except
    on E: Exception do
      WriteLn(ErrOutput, E.Message);
  end;
end;

exports
  Relay name 'pascal_relay';

end.
