// Turns Pascal's strings, sets and arrays into C's, for the checked calls.
unit Davit.Marshal;

{$I davit.inc}

interface

uses
  Davit.Raw;

type
  // Strings as a C array of UTF-8 texts, which lives as long as the record.
  TDavitTextList = record
    Texts: array of RawByteString;
    Pointers: array of PAnsiChar;
  end;

// Raises if the text holds a zero, where C would cut it short.
function ToUtf8(const AText, AArgument: string): RawByteString;
function ToUtf8List(const ATexts: array of string; const AArgument: string): TDavitTextList;
function FromUtf8(AText: PAnsiChar): string;
function NilIfEmpty(const AText: RawByteString): PAnsiChar;
// The address of an open array's first element, or nil if it has none.
function FirstOf(const AItems; ACount: Int64): Pointer;
// A set of flags, whose ordinals are bit numbers, as C's mask.
function MaskOf(const AFlags; ASize: Integer): UInt32;
// Raises unless two arrays that share one count in C are equally long.
procedure RequireLength(const AArgument: string; ALength: Int64; const AOther: string;
  AOtherLength: Int64);
// Releases handles that may be stale, as they are after an early free or a close.
procedure Discard(const AHandles: array of TDavitHandle);

implementation

uses
  SysUtils, Davit.Errors;

// Free Pascal's 8-bit strings on Unix hold UTF-8 without saying so, and converting would spoil it.
{$IF DEFINED(FPC) AND DEFINED(UNIX) AND NOT DEFINED(FPC_UNICODESTRINGS)}
  {$DEFINE STRINGS_ARE_UTF8}
{$IFEND}

function ToUtf8(const AText, AArgument: string): RawByteString;
begin
  if Pos(#0, AText) > 0 then
    raise EDavitError.Create(TDavitCode.InvalidArgument,
      Format('%s holds a zero at position %d; expected text', [AArgument, Pos(#0, AText)]));
{$IFDEF STRINGS_ARE_UTF8}
  Result := AText;
{$ELSE}
  Result := UTF8Encode(AText);
{$ENDIF}
end;

function ToUtf8List(const ATexts: array of string; const AArgument: string): TDavitTextList;
var
  I: Integer;
begin
  Result := Default(TDavitTextList);
  SetLength(Result.Texts, Length(ATexts));
  SetLength(Result.Pointers, Length(ATexts));
  for I := 0 to High(ATexts) do
  begin
    Result.Texts[I] := ToUtf8(ATexts[I], AArgument);
    Result.Pointers[I] := PAnsiChar(Result.Texts[I]);
  end;
end;

function FromUtf8(AText: PAnsiChar): string;
begin
{$IFDEF STRINGS_ARE_UTF8}
  Result := AText;
{$ELSE}
  Result := string(UTF8ToString(RawByteString(AText)));
{$ENDIF}
end;

function NilIfEmpty(const AText: RawByteString): PAnsiChar;
begin
  Result := Pointer(AText);
end;

function FirstOf(const AItems; ACount: Int64): Pointer;
begin
  if ACount = 0 then
    Result := nil
  else
    Result := @AItems;
end;

function MaskOf(const AFlags; ASize: Integer): UInt32;
begin
  Result := 0;
  Move(AFlags, Result, ASize);
end;

procedure RequireLength(const AArgument: string; ALength: Int64; const AOther: string;
  AOtherLength: Int64);
begin
  if ALength <> AOtherLength then
    raise EDavitError.Create(TDavitCode.InvalidArgument,
      Format('%s has %d elements; expected %d, as %s has',
      [AArgument, ALength, AOtherLength, AOther]));
end;

procedure Discard(const AHandles: array of TDavitHandle);
var
  Handle: TDavitHandle;
begin
  for Handle in AHandles do
    davit_error_free(davit_release(Handle));
end;

end.
