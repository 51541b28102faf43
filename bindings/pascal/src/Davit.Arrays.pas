// Tensors from and to arrays of numbers or records.
unit Davit.Arrays;

// The two modes spell generics differently, so this unit takes Delphi's. Both can use it.
{$DEFINE DELPHI_SYNTAX}
{$I davit.inc}

interface

uses
  TypInfo, Davit;

type
  // How a Pascal type lies in a tensor. It serves TDavitArray, whose code can only name what is
  // public.
  TDavitElement = record
  private
    FName: string;
    FSize: Integer;
    // Same for a type that is no number, and travels as bytes.
    FDType: TDavitDType;
  public
    constructor Create(AType: PTypeInfo; ASize: Integer; AIsManaged: Boolean);
    function DType: TDavitDType;
    function ShapeOf(ACount: Int64): TDavitAxes;
    // How many elements a tensor holds. Raises if it holds another type.
    function CountIn(const ATensor: IDavitTensor): Int64;
    // Raises unless a tensor holds exactly this many.
    procedure Require(const ATensor: IDavitTensor; ACount: Int64);
  end;

  // An integer, Single, Double or Boolean is the dtype of that name, and N of them are a tensor of
  // shape [N]. Any other T with no strings, dynamic arrays or interfaces inside travels as bytes:
  // N records are uint8[N, SizeOf(T)], which Reinterpret turns into rows of numbers, and any tensor
  // of whole records reads back. Nothing is converted: use IDavitTensor.Convert for that.
  TDavitArray<T> = class
  private type
    // Holds a reference to a dynamic array, so that its elements stay where they are.
    TKeeper = class(TInterfacedObject)
      Values: TArray<T>;
    end;
  public
    class function Element: TDavitElement; static;
    // Copies into a new tensor.
    class function ToTensor(const AValues: array of T; const APlace: IDavitPlace = nil;
      const AStream: IDavitStream = nil): IDavitTensor; static;
    // Copies into a new array, in row-major order.
    class function FromTensor(const ATensor: IDavitTensor;
      const AStream: IDavitStream = nil): TArray<T>; static;
    // Copy between a tensor and an array that both exist, and are equally long.
    class procedure Write(const ATensor: IDavitTensor; const AValues: array of T;
      const AStream: IDavitStream = nil); static;
    class procedure Read(const ATensor: IDavitTensor; var AValues: array of T;
      const AStream: IDavitStream = nil); static;
    // A CPU tensor over the array's own elements, which it keeps alive. SetLength on your variable
    // gives that a copy, and from then on the two no longer see each other's changes.
    class function Wrap(const AValues: TArray<T>): IDavitTensor; static;
  end;

  TDavitSingles = TDavitArray<Single>;
  TDavitDoubles = TDavitArray<Double>;
  TDavitBooleans = TDavitArray<Boolean>;
  TDavitBytes = TDavitArray<Byte>;
  TDavitInt32s = TDavitArray<Int32>;
  TDavitUInt32s = TDavitArray<UInt32>;
  TDavitInt64s = TDavitArray<Int64>;

implementation

uses
  SysUtils;

function NumberType(AType: PTypeInfo; ASize: Integer): TDavitDType;
var
  Data: PTypeData;
begin
  Result := TDavitDType.Same;
  if AType = TypeInfo(Boolean) then
    Exit(TDavitDType.Bool);
  // Delphi has no type information for some types.
  if AType = nil then
    Exit;
  Data := GetTypeData(AType);
  case AType^.Kind of
    tkInteger:
      case Data^.OrdType of
        otSByte: Result := TDavitDType.Int8;
        otUByte: Result := TDavitDType.UInt8;
        otSWord: Result := TDavitDType.Int16;
        otUWord: Result := TDavitDType.UInt16;
        otSLong: Result := TDavitDType.Int32;
        otULong: Result := TDavitDType.UInt32;
      end;
    tkInt64:
      // Delphi shows UInt64 as a range that ends at -1.
      if Data^.MinInt64Value > Data^.MaxInt64Value then
        Result := TDavitDType.UInt64
      else
        Result := TDavitDType.Int64;
{$IFDEF FPC}
    tkQWord: Result := TDavitDType.UInt64;
{$ENDIF}
    tkFloat:
      if Data^.FloatType = ftSingle then
        Result := TDavitDType.Float32
      else if (Data^.FloatType in [ftDouble, ftExtended]) and (ASize = SizeOf(Double)) then
        Result := TDavitDType.Float64;
  end;
end;

procedure Refuse(const AMessage: string; const AArguments: array of const);
begin
  raise EDavitError.Create(TDavitCode.InvalidArgument, Format(AMessage, AArguments));
end;

constructor TDavitElement.Create(AType: PTypeInfo; ASize: Integer; AIsManaged: Boolean);
begin
  FName := 'the element type';
  if (AType <> nil) and (AType^.Name <> '') then
    FName := string(AType^.Name);
  if AIsManaged then
    Refuse('%s holds a string, dynamic array or interface; expected plain data', [FName]);
  if ASize = 0 then
    Refuse('%s is empty; expected at least one byte', [FName]);
  FSize := ASize;
  FDType := NumberType(AType, ASize);
end;

function TDavitElement.DType: TDavitDType;
begin
  if FDType = TDavitDType.Same then
    Result := TDavitDType.UInt8
  else
    Result := FDType;
end;

function TDavitElement.ShapeOf(ACount: Int64): TDavitAxes;
begin
  if FDType = TDavitDType.Same then
    Result := TDavitAxes.Create(ACount, FSize)
  else
    Result := TDavitAxes.Create(ACount);
end;

function TDavitElement.CountIn(const ATensor: IDavitTensor): Int64;
begin
  if ATensor = nil then
    raise EDavitError.Create(TDavitCode.InvalidHandle, 'tensor is nil; expected a tensor');
  if (FDType <> TDavitDType.Same) and (FDType <> ATensor.DType) then
    Refuse('tensor is %s; expected %s for an array of %s, so Convert it first',
      [ATensor.Describe, TDavit.DTypeName(FDType), FName]);
  if ATensor.ByteCount mod FSize <> 0 then
    Refuse('tensor is %s, of %d bytes; expected a multiple of %d, the size of %s',
      [ATensor.Describe, ATensor.ByteCount, FSize, FName]);
  Result := ATensor.ByteCount div FSize;
end;

procedure TDavitElement.Require(const ATensor: IDavitTensor; ACount: Int64);
begin
  if CountIn(ATensor) <> ACount then
    Refuse('the array has %d elements; expected %d, for %s',
      [ACount, CountIn(ATensor), ATensor.Describe]);
end;

class function TDavitArray<T>.Element: TDavitElement;
begin
  Result := TDavitElement.Create(TypeInfo(T), SizeOf(T), IsManagedType(T));
end;

class function TDavitArray<T>.ToTensor(const AValues: array of T; const APlace: IDavitPlace;
  const AStream: IDavitStream): IDavitTensor;
begin
  Result := TDavit.Empty(Element.ShapeOf(Length(AValues)), Element.DType, APlace,
    TDavitMemory.Default, AStream);
  Write(Result, AValues, AStream);
end;

class function TDavitArray<T>.FromTensor(const ATensor: IDavitTensor;
  const AStream: IDavitStream): TArray<T>;
begin
  Result := nil;
  SetLength(Result, Element.CountIn(ATensor));
  Read(ATensor, Result, AStream);
end;

class procedure TDavitArray<T>.Write(const ATensor: IDavitTensor; const AValues: array of T;
  const AStream: IDavitStream);
begin
  Element.Require(ATensor, Length(AValues));
  if Length(AValues) > 0 then
    ATensor.WriteBuffer(AValues[0], Length(AValues) * SizeOf(T), AStream);
end;

class procedure TDavitArray<T>.Read(const ATensor: IDavitTensor; var AValues: array of T;
  const AStream: IDavitStream);
begin
  Element.Require(ATensor, Length(AValues));
  if Length(AValues) > 0 then
    ATensor.ReadBuffer(AValues[0], Length(AValues) * SizeOf(T), AStream);
end;

class function TDavitArray<T>.Wrap(const AValues: TArray<T>): IDavitTensor;
var
  Keeper: TKeeper;
  Owner: IInterface;
begin
  Keeper := TKeeper.Create;
  Owner := Keeper;
  Keeper.Values := AValues;
  Result := TDavit.Wrap(Pointer(AValues), Element.DType, Element.ShapeOf(Length(AValues)), [],
    Owner, TDavitMemory.Host);
end;

end.
