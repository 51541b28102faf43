// The checksum by which the examples show that every machine has the same bits.
unit Digests;

{$IFDEF FPC}{$MODE DELPHI}{$ENDIF}
// A digest wraps on purpose.
{$OVERFLOWCHECKS OFF}{$RANGECHECKS OFF}

interface

uses
  Davit;

// Of a tensor's bytes: 32-bit word I counts 2I + 1 times, modulo 2^64.
function DigestOf(const ATensor: IDavitTensor): UInt64;
// The digest of a series of tensors, after one more.
function Extend(ADigest: UInt64; const ATensor: IDavitTensor): UInt64;
function DigestText(ADigest: UInt64): string;

implementation

uses
  SysUtils, Davit.Arrays;

function DigestOf(const ATensor: IDavitTensor): UInt64;
var
  Words: TArray<UInt32>;
  I: NativeInt;
begin
  Words := TDavitUInt32s.FromTensor(ATensor.Reinterpret(TDavitDType.UInt32));
  Result := 0;
  for I := 0 to High(Words) do
    Inc(Result, UInt64(2 * I + 1) * Words[I]);
end;

function Extend(ADigest: UInt64; const ATensor: IDavitTensor): UInt64;
begin
  Result := ADigest * 31 + DigestOf(ATensor);
end;

function DigestText(ADigest: UInt64): string;
begin
  Result := LowerCase(IntToHex(ADigest, 16));
end;

end.
