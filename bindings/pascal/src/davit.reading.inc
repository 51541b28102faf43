// Part of unit Davit: a tensor's values as Pascal numbers, and as text.

function IsWhole(ADType: TDavitDType): Boolean;
begin
  case ADType of
    TDavitDType.Bool, TDavitDType.Int8, TDavitDType.Int16, TDavitDType.Int32, TDavitDType.Int64,
    TDavitDType.UInt8, TDavitDType.UInt16, TDavitDType.UInt32, TDavitDType.UInt64:
      Result := True;
  else
    Result := False;
  end;
end;

// The library converts, since Pascal lacks most of the types and may trap on a NaN.
procedure TTensor.ReadOne(var AValue; ADType: TDavitDType);
var
  Element: IDavitTensor;
begin
  if GetElementCount <> 1 then
    Refuse('tensor is %s; expected one element', [Describe]);
  Element := Transfer(TDavit.Device('cpu'), TDavitDType.Same, TDavitMemory.Default, [], nil);
  Element := Element.Convert(ADType);
  Element.ReadBuffer(AValue, Element.ByteCount);
end;

function TTensor.AsDouble: Double;
begin
  Result := 0;
  ReadOne(Result, TDavitDType.Float64);
end;

function TTensor.AsInt64: Int64;
begin
  if not IsWhole(GetDType) then
    Refuse('tensor is %s; expected integers, so call AsDouble', [Describe]);
  Result := 0;
  ReadOne(Result, TDavitDType.Int64);
  if (Result < 0) and (GetDType = TDavitDType.UInt64) then
    Refuse('the element is %s, which Int64 cannot hold', [AsText]);
end;

function TTensor.AsBoolean: Boolean;
begin
  Result := False;
  ReadOne(Result, TDavitDType.Bool);
end;

// The distance from a positive value to the one below it, which is no more than to the one above.
function GapBelow(AValue: Double; AIsSingle: Boolean): Double;
var
  Narrow: Single;
  Wide: Double;
begin
  Wide := AValue;
  if AIsSingle then
  begin
    Narrow := AValue;
    Dec(PInteger(@Narrow)^);
    Wide := Narrow;
  end
  else
    Dec(PInt64(@Wide)^);
  Result := AValue - Wide;
end;

// Like FloatToStrF's ffGeneral, which stops at 15 digits in Free Pascal for Win64. AValue > 0.
function RoundedText(AValue: Double; ADigits: Integer): string;
const
  // The sign, the point and the exponent.
  OtherCharacters = {$IFDEF FPC}7{$ELSE}8{$ENDIF};
var
  Scientific: ShortString;
  Mark, Exponent, Whole: Integer;
  Ending: string;
begin
  Str(AValue:ADigits + OtherCharacters, Scientific);
  Result := Trim(string(Scientific));
  Mark := Pos('E', Result);
  Exponent := StrToInt(Copy(Result, Mark + 1, MaxInt));
  Result := Result[1] + Copy(Result, 3, Mark - 3);
  Whole := 1;
  Ending := '';
  if (Exponent < -5) or (Exponent >= ADigits) then
    Ending := 'E' + IntToStr(Exponent)
  else if Exponent < 0 then
    Result := StringOfChar('0', -Exponent) + Result
  else
    Whole := Exponent + 1;
  while (Length(Result) > Whole) and (Result[Length(Result)] = '0') do
    SetLength(Result, Length(Result) - 1);
  if Length(Result) > Whole then
    Insert('.', Result, Whole + 1);
  Result := Result + Ending;
end;

// Adds digits until the text is nearer to the value than to either neighbour. That is measured, as
// converting the text back could overflow, and would round twice.
function MagnitudeText(AValue: Double; AIsSingle: Boolean): string;
const
  Fewest: array[Boolean] of Integer = (15, 7);
  Enough: array[Boolean] of Integer = (17, 9);
var
  Settings: TFormatSettings;
  Digits: Integer;
  Parsed: Extended;
begin
  if IsInfinite(AValue) then
    Exit('inf');
  if AValue = 0 then
    Exit('0');
  Settings := FormatSettings;
  Settings.DecimalSeparator := '.';
  Settings.ThousandSeparator := ',';
  for Digits := Fewest[AIsSingle] to Enough[AIsSingle] do
  begin
    Result := RoundedText(AValue, Digits);
    if TryStrToFloat(Result, Parsed, Settings)
      and (2 * Abs(Parsed - AValue) < GapBelow(AValue, AIsSingle)) then
      Break;
  end;
end;

function RealText(AValue: Double; AIsSingle: Boolean): string;
begin
  if IsNan(AValue) then
    Exit('nan');
  Result := MagnitudeText(Abs(AValue), AIsSingle);
  if PInt64(@AValue)^ < 0 then
    Result := '-' + Result;
end;

function ElementText(const AElement: IDavitTensor): string;
const
  Truths: array[Boolean] of string = ('false', 'true');
var
  Unsigned: UInt64;
begin
  Unsigned := 0;
  case AElement.DType of
    TDavitDType.Bool: Result := Truths[AElement.AsBoolean];
    TDavitDType.Float64: Result := RealText(AElement.AsDouble, False);
    TDavitDType.UInt64:
      begin
        AElement.ReadBuffer(Unsigned, SizeOf(Unsigned));
        Result := string(UIntToStr(Unsigned));
      end;
    TDavitDType.Complex64:
      Result := AElement.Reshape([1]).Reinterpret(TDavitDType.Float32).AsText;
    TDavitDType.Complex128:
      Result := AElement.Reshape([1]).Reinterpret(TDavitDType.Float64).AsText;
  else
    if IsWhole(AElement.DType) then
      Result := string(IntToStr(AElement.AsInt64))
    else
      Result := RealText(AElement.AsDouble, True);
  end;
end;

function RowsText(const ATensor: IDavitTensor; AIsShortened: Boolean): string;
const
  AtEachEnd = 3;
var
  Rows: IDavitTensor;
  Count, I: Int64;
begin
  if ATensor.Rank = 0 then
    Exit(ElementText(ATensor));
  // One transfer for all that is shown in full, and not one for each element.
  Rows := ATensor;
  if not AIsShortened then
    Rows := ATensor.Transfer(TDavit.Device('cpu'));
  Count := Rows.Shape[0];
  Result := '';
  I := 0;
  while I < Count do
  begin
    if I > 0 then
      Result := Result + ', ';
    if AIsShortened and (I = AtEachEnd) and (Count > 2 * AtEachEnd) then
    begin
      Result := Result + '..., ';
      I := Count - AtEachEnd;
    end;
    Result := Result + RowsText(Rows.At(0, I), AIsShortened);
    Inc(I);
  end;
  Result := '[' + Result + ']';
end;

function TTensor.AsText: string;
begin
  if GetElementCount = 0 then
    Result := '[]'
  else
    Result := RowsText(Self, GetElementCount > 1000);
end;
